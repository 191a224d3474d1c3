#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace glferry::detail {

/// Hands out aligned parts of [0, size): the smallest gap that fits, with neighbours joined on return.
class RangeAllocator {
 public:
  explicit RangeAllocator(std::size_t size) : size_(size) { add_gap(0, size); }

  [[nodiscard]] std::optional<std::size_t> allocate(std::size_t bytes, std::size_t alignment);
  void free(std::size_t offset, std::size_t bytes);

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool unused() const noexcept { return by_offset_.size() == 1 && by_offset_.begin()->second == size_; }

 private:
  void add_gap(std::size_t offset, std::size_t bytes);
  void remove_gap(std::size_t offset, std::size_t bytes);

  std::size_t size_;
  std::map<std::size_t, std::size_t> by_offset_;
  std::set<std::pair<std::size_t, std::size_t>> by_size_;
};

}  // namespace glferry::detail
