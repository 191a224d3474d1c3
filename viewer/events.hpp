#pragma once

#include <glferry/viewer.hpp>
#include <variant>
#include <vector>

#include "private_glfw.hpp"

namespace glferry::viewer_detail {

enum class Notice : unsigned char { cursor_left, damaged, close_requested };

/// A `char32_t` is a typed character.
using Event = std::variant<KeyEvent, MouseEvent, char32_t, Notice>;

/// Adds a window's events to `queue` from now on. GLFW forbids much inside its callbacks, so the
/// program's own run later.
void queue_events(const Glfw& glfw, GLFWwindow* window, std::vector<Event>& queue);

}  // namespace glferry::viewer_detail
