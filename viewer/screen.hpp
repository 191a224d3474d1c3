#pragma once

#include "board.hpp"
#include "control.hpp"
#include "surface.hpp"
#include "window_thread.hpp"

namespace glferry::viewer_detail {

struct Callbacks {
  std::function<bool(const KeyEvent&)> key;
  std::function<bool(const MouseEvent&)> mouse;
  std::function<void(char32_t)> text;
  std::function<void(const DrawEvent&)> draw;
};

/// A viewer's half on the window thread: its surface, its controls, and when to draw.
class Screen final : Input {
 public:
  Screen(const ViewerOptions& options, CUctx_st* cuda_context, Control& control, const Site& site);
  ~Screen() override;

  [[nodiscard]] Surface& surface() { return surface_; }

  [[nodiscard]] Channel<CudaSender, GlReceiver> open_channel(const std::string& name,
                                                             const std::vector<ObjectSpec>& objects, const Site& site);
  void add_panel(Kind kind, const std::string& name, GlReceiver receiver);
  void catch_up(const std::string& name, std::uint64_t frames);
  [[nodiscard]] Picture capture();

  Callbacks callbacks;

 private:
  void tick();
  void draw(GLuint framebuffer, const DrawEvent& size, std::string_view status);
  void update_rates();
  void save_screenshot();

  void key(const KeyEvent& event) override;
  void mouse(const MouseEvent& event) override;
  void cursor_left() override;
  void text(char32_t code_point) override;
  void damaged() override { dirty_ = true; }
  void close_requested() override { control_.close(); }

  /// Leaves what `action` throws to the program's own thread.
  template <class Action>
  void guarded(const Action& action);

  Control& control_;
  Surface surface_;
  std::unique_ptr<Board> board_;
  bool dirty_ = true;
  bool hidden_ = false;
  bool in_draw_callback_ = false;
  bool wants_screenshot_ = false;
  DrawEvent drawn_size_{};

  std::string rates_;
  Clock::time_point rates_since_ = Clock::now();
  int new_pictures_ = 0;
  std::uint64_t frames_then_ = 0;
};

}  // namespace glferry::viewer_detail
