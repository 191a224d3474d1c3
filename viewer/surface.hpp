#pragma once

#include <glferry/viewer.hpp>
#include <optional>

#include "private_glfw.hpp"

namespace glferry::viewer {

/// What a window reports. These run inside GLFW, and must not throw.
class Input {
 public:
  virtual ~Input() = default;
  virtual void key(const KeyEvent& event) = 0;
  virtual void mouse(const MouseEvent& event) = 0;
  virtual void cursor_left() = 0;
  virtual void text(char32_t code_point) = 0;
  virtual void damaged() = 0;
  virtual void close_requested() = 0;
};

/// A window, or a size off screen, with its GL context and its Context. It lives on the window thread.
class Surface {
 public:
  Surface(const ViewerOptions& options, CUctx_st* cuda_context, Input& input, const Site& site);
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;
  ~Surface();

  [[nodiscard]] Context& ferry() { return *ferry_; }
  [[nodiscard]] bool has_window() const { return window_ != nullptr; }
  [[nodiscard]] DrawEvent size() const;

  void make_current();
  /// Runs `action` with this context current, and then the one that was.
  void with_current(const std::function<void()>& action);
  void poll_events() const { glfw_->PollEvents(); }
  void present() const { glfw_->SwapBuffers(window_.get()); }
  void hide() const;

 private:
  void open_window(const ViewerOptions& options, Input& input, const Site& site);
  static void release_current();

  const Glfw* glfw_;
  DrawEvent off_screen_size_;
  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_{nullptr, nullptr};
  std::optional<Context> ferry_;
};

}  // namespace glferry::viewer
