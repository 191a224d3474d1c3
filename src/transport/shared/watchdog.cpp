#include "transport/shared/watchdog.hpp"

#include <utility>

#include "support/backoff.hpp"
#include "support/failure.hpp"

namespace glferry::detail {

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  stop_requested_.notify_one();
  thread_.join();
}

void Watchdog::watch(Timeline& signalled_by_cuda) {
  const std::scoped_lock lock(mutex_);
  submitted_at_last_look_[&signalled_by_cuda] = 0;
}

void Watchdog::forget(Timeline& timeline) {
  const std::scoped_lock lock(mutex_);
  submitted_at_last_look_.erase(&timeline);
}

void Watchdog::run() {
  const auto keeps_running = [this] {
    std::unique_lock lock(mutex_);
    return !stop_requested_.wait_for(lock, std::chrono::milliseconds(50), [this] { return stopping_; });
  };
  while (keeps_running()) {
    const ExitDelay delay;
    if (process_is_exiting()) return;
    const std::scoped_lock lock(mutex_);
    caught([this] { inspect(); });
  }
}

// The GL driver's own exit waits for its queue. A kernel that never ends must not hold that up either.
void Watchdog::settle() {
  const std::scoped_lock lock(mutex_);
  const Backoff backoff;
  for (const auto& entry : submitted_at_last_look_) {
    caught([&] {
      while (!entry.first->reached() && !cuda_.lost() && backoff.elapsed() < std::chrono::seconds(5)) backoff.pause();
      entry.first->signal_from_host();
    });
  }
}

// CUDA is asked only about a signal that is a whole period late, so a healthy program never meets us there.
void Watchdog::inspect() {
  bool late = false;
  for (auto& [timeline, submitted] : submitted_at_last_look_) {
    late |= timeline->value() < std::exchange(submitted, timeline->submitted());
  }
  if (!late || !cuda_.lost()) return;
  for (const auto& entry : submitted_at_last_look_) entry.first->signal_from_host();
}

}  // namespace glferry::detail
