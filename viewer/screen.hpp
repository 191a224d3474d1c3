#pragma once

#include "board.hpp"
#include "control.hpp"
#include "status_line.hpp"
#include "surface.hpp"

namespace glferry::viewer_detail {

struct Callbacks {
  std::function<bool(const KeyEvent&)> key;
  std::function<bool(const MouseEvent&)> mouse;
  std::function<void(char32_t)> text;
  std::function<void(const DrawEvent&)> draw;
};

/// A viewer's half on the window thread: its surface, its controls, and when to draw.
class Screen {
 public:
  Screen(const ViewerOptions& options, CUctx_st* cuda_context, Control& control, const Site& site);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  [[nodiscard]] Surface& surface() { return surface_; }

  [[nodiscard]] Channel<CudaSender, GlReceiver> open_channel(const std::string& name,
                                                             const std::vector<ObjectSpec>& objects, const Site& site);
  void add_panel(Kind kind, const std::string& name, GlReceiver receiver);
  void catch_up(const std::string& name, std::uint64_t frames);
  [[nodiscard]] Picture capture();

  [[nodiscard]] bool is_in_draw_callback() const { return in_draw_callback_; }
  void redraw() { dirty_ = true; }

  Callbacks callbacks;

 private:
  void tick();
  void draw(GLuint framebuffer, const DrawEvent& size, std::string_view status);
  void save_screenshot();

  void handle(const KeyEvent& event);
  void handle(const MouseEvent& event);
  void handle(char32_t code_point);
  void handle(Notice notice);

  /// Leaves what `action` throws to the program's own thread.
  template <class Action>
  void guarded(const Action& action);

  Control& control_;
  Surface surface_;
  std::unique_ptr<Board> board_;
  bool dirty_ = true;
  bool hidden_ = false;
  bool in_draw_callback_ = false;
  DrawEvent drawn_size_{};
  StatusLine status_;
  std::string drawn_status_;
};

}  // namespace glferry::viewer_detail
