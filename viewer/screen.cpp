#include "screen.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace glferry::viewer_detail {
namespace {

/// A callback may replace itself while it runs.
template <class Callback>
Callback copy_of(const Callback& callback) {
  return callback;
}

}  // namespace

Screen::Screen(const ViewerOptions& options, CUctx_st* cuda_context, Control& control, const Site& site)
    : control_(control), surface_(options, cuda_context, *this, site), board_(std::make_unique<Board>()) {
  if (surface_.has_window()) WindowThread::get().add(this, [this] { tick(); });
}

Screen::~Screen() {
  WindowThread::get().remove(this);
  surface_.make_current();
  board_.reset();
}

template <class Action>
void Screen::guarded(const Action& action) {
  try {
    action();
  } catch (...) {
    control_.fail(std::current_exception());
  }
}

Channel<CudaSender, GlReceiver> Screen::open_channel(const std::string& name, const std::vector<ObjectSpec>& objects,
                                                     const Site& site) {
  Channel<CudaSender, GlReceiver> channel;
  surface_.with_current([&] {
    channel = channel_to_gl({surface_.ferry(), site}, {.policy = Policy::latest_frame, .label = name}, objects);
  });
  return channel;
}

void Screen::add_panel(Kind kind, const std::string& name, GlReceiver receiver) {
  surface_.with_current([&] { board_->add(kind, name, std::move(receiver)); });
}

void Screen::catch_up(const std::string& name, std::uint64_t frames) {
  surface_.with_current([&] { board_->catch_up(name, frames); });
  dirty_ = true;
}

void Screen::draw(GLuint framebuffer, const DrawEvent& size, std::string_view status) {
  board_->draw(framebuffer, size, status);
  if (!callbacks.draw || in_draw_callback_) return;
  in_draw_callback_ = true;
  guarded([&] { copy_of(callbacks.draw)(size); });
  in_draw_callback_ = false;
  surface_.make_current();
}

Picture Screen::capture() {
  Picture picture;
  surface_.with_current([&] {
    DrawEvent size = surface_.size();
    size = {std::max(size.width, 1), std::max(size.height, 1), size.scale};
    const Canvas canvas(size.width, size.height);
    board_->measure(size);
    board_->collect();
    draw(canvas.framebuffer(), size, {});
    picture = canvas.read();
  });
  return picture;
}

void Screen::update_rates() {
  const double seconds = std::chrono::duration<double>(Clock::now() - rates_since_).count();
  if (seconds < 0.5) return;
  const std::uint64_t frames = board_->frames_seen();
  const auto sent = static_cast<double>(frames - std::min(frames, frames_then_));
  std::string rates = fmt::format("{:.0f} shown, {:.0f} sent a second", new_pictures_ / seconds, sent / seconds);
  dirty_ = dirty_ || rates != rates_;
  rates_ = std::move(rates);
  rates_since_ = Clock::now();
  new_pictures_ = 0;
  frames_then_ = frames;
}

// Each drawing takes the GPU from CUDA and back, so there is none unless something has changed.
void Screen::tick() {
  surface_.poll_events();
  if (!control_.is_open()) {
    if (!std::exchange(hidden_, true)) surface_.hide();
    return;
  }
  guarded([this] {
    surface_.make_current();
    if (std::exchange(wants_screenshot_, false)) save_screenshot();
    const bool has_news = board_->refresh();
    new_pictures_ += has_news ? 1 : 0;
    update_rates();
    const DrawEvent size = surface_.size();
    const bool resized = size.width != drawn_size_.width || size.height != drawn_size_.height;
    if (!(has_news || dirty_ || resized || callbacks.draw) || size.width == 0 || size.height == 0) return;
    drawn_size_ = size;
    board_->measure(size);
    surface_.present(size,
                     [&](GLuint framebuffer) { draw(framebuffer, size, control_.is_paused() ? "paused" : rates_); });
    dirty_ = board_->collect();
  });
}

void Screen::save_screenshot() {
  std::string file;
  for (int number = 1; file.empty() || std::filesystem::exists(file); ++number)
    file = fmt::format("screenshot-{}.png", number);
  rates_ = (write_png(capture(), file) ? "saved " : "could not write ") + file;
  rates_since_ = Clock::now();
}

void Screen::key(const KeyEvent& event) {
  guarded([&] {
    if ((callbacks.key && copy_of(callbacks.key)(event)) || !event.pressed) return;
    dirty_ = true;
    if (event.key == GLFW_KEY_SPACE) control_.toggle_pause();
    if (event.key == GLFW_KEY_RIGHT) control_.single_step();
    if (event.key == GLFW_KEY_R) board_->reset_views();
    if (event.key == GLFW_KEY_S) wants_screenshot_ = true;
    if (event.key == GLFW_KEY_ESCAPE) control_.close();
  });
}

void Screen::mouse(const MouseEvent& event) {
  guarded([&] {
    // A release always gets through, or a drag would never end.
    if (callbacks.mouse && copy_of(callbacks.mouse)(event) && event.kind != MouseEvent::Kind::release) return;
    board_->mouse(event);
    dirty_ = true;
  });
}

void Screen::cursor_left() {
  if (board_) board_->forget_cursor();
  dirty_ = true;
}

void Screen::text(char32_t code_point) {
  if (callbacks.text) guarded([&] { copy_of(callbacks.text)(code_point); });
}

}  // namespace glferry::viewer_detail
