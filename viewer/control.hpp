#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <glferry/channel_end.hpp>
#include <mutex>
#include <utility>

namespace glferry::viewer_detail {

/// What the window tells the program's threads: closed, paused, stepped, or failed.
class Control {
 public:
  [[nodiscard]] bool is_open() const { return open_; }
  [[nodiscard]] bool is_paused() const { return paused_; }

  void close() {
    change([this] { open_ = false; });
  }
  void toggle_pause() {
    change([this] {
      paused_ = !paused_;
      steps_ = 0;
    });
  }
  /// Pauses, or if it is paused allows one step.
  void single_step() {
    change([this] { steps_ += paused_.exchange(true) ? 1 : 0; });
  }
  void fail(std::exception_ptr error) {
    change([&] {
      if (!error_) error_ = std::move(error);
    });
  }

  void throw_failure() {
    const std::scoped_lock lock(mutex_);
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

  // False if the time ran out.

  bool wait_for_step(Timeout timeout) {
    std::unique_lock lock(mutex_);
    const bool may_go = wait(lock, timeout, [this] { return !open_ || !paused_ || steps_ > 0 || error_; });
    if (steps_ > 0) --steps_;
    return may_go;
  }

  bool wait_for_close(Timeout timeout) {
    std::unique_lock lock(mutex_);
    return wait(lock, timeout, [this] { return !open_ || error_; });
  }

 private:
  template <class Condition>
  bool wait(std::unique_lock<std::mutex>& lock, Timeout timeout, const Condition& condition) {
    // Added to the clock, the longest timeouts would overflow.
    return changed_.wait_for(lock, std::clamp<Timeout>(timeout, {}, std::chrono::years(100)), condition);
  }

  template <class Change>
  void change(const Change& apply) {
    const std::scoped_lock lock(mutex_);
    apply();
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> open_{true};
  std::atomic<bool> paused_{false};
  int steps_ = 0;
  std::exception_ptr error_;
};

}  // namespace glferry::viewer_detail
