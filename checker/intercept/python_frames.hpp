#pragma once

#include "events/journal.hpp"

namespace glferry::check {

/// Whether the caller is a binding that holds no lock of its own, so that waiting for Python's cannot deadlock.
[[nodiscard]] bool comes_straight_from_python(const std::vector<Frame>& native_frames);

/// This thread's innermost Python frames. None if it runs no Python, or lacks the interpreter's lock and may not wait.
[[nodiscard]] std::vector<Frame> python_frames(bool may_wait);

}  // namespace glferry::check
