#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include "support/immovable.hpp"
#include "support/uuid.hpp"

namespace glferry::detail {

/// An EGL context with no window, current on the thread that made it.
class HeadlessGl : Immovable {
 public:
  /// If an exception destroys it, it makes the thread's earlier EGL context current again.
  class Undo : Immovable {
   public:
    Undo();
    ~Undo();

   private:
    int exceptions_ = std::uncaught_exceptions();
    std::function<void()> restore_;
  };

  /// Tries `gpu` first, and then every other device that EGL lists.
  static std::unique_ptr<HeadlessGl> create(const std::optional<Uuid>& gpu);

  // Null if that EGL device or display gives no desktop GL.
  static std::unique_ptr<HeadlessGl> on_device(void* device);
  static std::unique_ptr<HeadlessGl> on_display(void* display);

  ~HeadlessGl();

  void make_current() const;
  /// Does nothing unless it is current on this thread.
  void release() const;

 private:
  HeadlessGl(void* display, void* context) : display_(display), context_(context) {}

  void* display_;
  void* context_;
};

}  // namespace glferry::detail
