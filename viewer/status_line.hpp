#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "window_thread.hpp"

namespace glferry::viewer_detail {

/// The window's corner: a passing message, the pause, or the frame rates.
class StatusLine {
 public:
  void say(std::string message) {
    message_ = std::move(message);
    message_until_ = Clock::now() + std::chrono::seconds(2);
  }

  /// Once for each refresh. `frames` counts all that were sent.
  void count(bool has_new_picture, std::uint64_t frames) {
    new_pictures_ += has_new_picture ? 1 : 0;
    const double seconds = std::chrono::duration<double>(Clock::now() - since_).count();
    if (seconds < 0.5) return;
    const auto sent = static_cast<double>(frames - std::min(frames, frames_then_));
    rates_ = fmt::format("{:.0f} shown, {:.0f} sent a second", new_pictures_ / seconds, sent / seconds);
    since_ = Clock::now();
    new_pictures_ = 0;
    frames_then_ = frames;
  }

  [[nodiscard]] std::string text(bool paused) const {
    if (Clock::now() < message_until_) return message_;
    return paused ? "paused" : rates_;
  }

 private:
  std::string message_;
  Clock::time_point message_until_;
  std::string rates_;
  Clock::time_point since_ = Clock::now();
  int new_pictures_ = 0;
  std::uint64_t frames_then_ = 0;
};

}  // namespace glferry::viewer_detail
