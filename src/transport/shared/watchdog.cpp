#include "transport/shared/watchdog.hpp"

#include <utility>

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
  std::unique_lock lock(mutex_);
  while (!stop_requested_.wait_for(lock, std::chrono::milliseconds(50), [this] { return stopping_; })) {
    const ExitDelay delay;
    if (process_is_exiting()) return;
    caught([this] { inspect(); });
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
