#pragma once

#include <glferry/viewer.hpp>

#include "private_glfw.hpp"

namespace glferry::viewer_detail {

/// Copies a picture into a window that has no GL context. Only X11 can.
void put_picture(const Glfw& glfw, GLFWwindow* window, const Picture& picture);
[[nodiscard]] bool can_put_pictures(const Glfw& glfw);

}  // namespace glferry::viewer_detail
