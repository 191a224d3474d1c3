#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

namespace glferry::viewer {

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

  void wait_for_step() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !open_ || !paused_ || steps_ > 0 || error_; });
    if (steps_ > 0) --steps_;
  }

  void wait_for_close() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !open_ || error_; });
  }

 private:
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

}  // namespace glferry::viewer
