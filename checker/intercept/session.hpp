#pragma once

#include <pthread.h>

#include <mutex>

#include "events/journal.hpp"
#include "intercept/call.hpp"
#include "state/state.hpp"

namespace glferry::check {

/// One process's state and journal. It lives until the process ends, and a forked child starts a new one.
/// Its lock is never held during a call to a driver or to the loader.
class Session {
 public:
  static Session& get();

  /// Judges and applies it.
  void submit(const Event& event);
  void count(Word Counters::* counter);
  void write(const std::string& record);

  template <class Look>
  auto look(const Look& look) {
    const std::scoped_lock lock(mutex_);
    return look(static_cast<const State&>(state_));
  }

  /// So that a GL call costs next to nothing while it cannot be wrong.
  [[nodiscard]] bool has_registered() const { return has_registered_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool has_mapped() const { return has_mapped_.load(std::memory_order_relaxed); }

 private:
  Counters& counters();
  bool append(const std::string& record);
  void keep(const Finding& finding);

  std::mutex mutex_;
  State state_;
  std::atomic<bool> has_registered_;
  std::atomic<bool> has_mapped_;
  std::string path_;
  Counters* counters_ = nullptr;
  std::map<Finding::Key, std::size_t> kept_;
};

/// An event of this call and thread, with no stack. That is for calls that no finding names.
[[nodiscard]] Event bare_event(const Call& call, Kind kind);
[[nodiscard]] Event event_of(const Call& call, Kind kind);

/// One `T` for each process, which is never destroyed. A forked child leaves its parent's alone, locks and all.
template <class T>
T& per_process() {
  static std::atomic<T*> instance;
  if (T* known = instance.load()) return *known;
  T* fresh = new T();
  if (T* known = nullptr; !instance.compare_exchange_strong(known, fresh)) {
    delete fresh;
    return *known;
  }
  pthread_atfork(nullptr, nullptr, [] { instance = nullptr; });
  return *fresh;
}

}  // namespace glferry::check
