#pragma once

#include <chrono>
#include <thread>

namespace glferry::detail {

using Clock = std::chrono::steady_clock;

/// Paces a loop that polls the GPU. It spins at first, because a sleep outlasts a short kernel.
class Backoff {
 public:
  void pause() const {
    if (Clock::now() - start_ < std::chrono::milliseconds(2)) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }

  [[nodiscard]] Clock::duration elapsed() const { return Clock::now() - start_; }

 private:
  Clock::time_point start_ = Clock::now();
};

}  // namespace glferry::detail
