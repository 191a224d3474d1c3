#include "events.hpp"

namespace glferry::viewer_detail {
namespace {

void add(GLFWwindow* window, const Event& event) {
  static_cast<std::vector<Event>*>(Glfw::get()->GetWindowUserPointer(window))->push_back(event);
}

/// GLFW counts the cursor in window units, which on some platforms are not pixels.
void add_mouse(GLFWwindow* window, MouseEvent event) {
  int width = 0;
  int pixels = 0;
  Glfw::get()->GetWindowSize(window, &width, nullptr);
  Glfw::get()->GetFramebufferSize(window, &pixels, nullptr);
  if (event.kind != MouseEvent::Kind::move) Glfw::get()->GetCursorPos(window, &event.x, &event.y);
  const double scale = width > 0 ? static_cast<double>(pixels) / width : 1;
  event.x *= scale;
  event.y *= scale;
  add(window, event);
}

}  // namespace

void queue_events(const Glfw& glfw, GLFWwindow* window, std::vector<Event>& queue) {
  using enum MouseEvent::Kind;
  glfw.SetWindowUserPointer(window, &queue);
  glfw.SetKeyCallback(window, [](GLFWwindow* from, int key, int /*scancode*/, int action, int modifiers) {
    add(from, KeyEvent{key, action != GLFW_RELEASE, modifiers, action == GLFW_REPEAT});
  });
  glfw.SetCharCallback(window, [](GLFWwindow* from, unsigned code_point) { add(from, char32_t{code_point}); });
  glfw.SetCursorPosCallback(window, [](GLFWwindow* from, double x, double y) { add_mouse(from, {move, x, y}); });
  glfw.SetMouseButtonCallback(window, [](GLFWwindow* from, int button, int action, int /*modifiers*/) {
    add_mouse(from, {action == GLFW_PRESS ? press : release, 0, 0, button});
  });
  glfw.SetScrollCallback(
      window, [](GLFWwindow* from, double /*across*/, double along) { add_mouse(from, {scroll, 0, 0, 0, along}); });
  glfw.SetCursorEnterCallback(window, [](GLFWwindow* from, int entered) {
    if (entered == GLFW_FALSE) add(from, Notice::cursor_left);
  });
  glfw.SetWindowRefreshCallback(window, [](GLFWwindow* from) { add(from, Notice::damaged); });
  glfw.SetWindowCloseCallback(window, [](GLFWwindow* from) { add(from, Notice::close_requested); });
}

}  // namespace glferry::viewer_detail
