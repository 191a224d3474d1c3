#pragma once

#include <map>
#include <memory>

namespace glferry::detail {

/// Finds values that others own. Dead entries are swept whenever the map has doubled.
template <class Key, class Value>
class WeakMap {
 public:
  [[nodiscard]] std::shared_ptr<Value> find(const Key& key) const {
    const auto found = entries_.find(key);
    return found != entries_.end() ? found->second.lock() : nullptr;
  }

  void insert(const Key& key, const std::shared_ptr<Value>& value) {
    if (entries_.size() >= sweep_at_) {
      std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
      sweep_at_ = (2 * entries_.size()) + 8;
    }
    entries_[key] = value;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const auto& entry : entries_) {
      if (const auto value = entry.second.lock()) visit(*value);
    }
  }

 private:
  std::map<Key, std::weak_ptr<Value>> entries_;
  std::size_t sweep_at_ = 8;
};

}  // namespace glferry::detail
