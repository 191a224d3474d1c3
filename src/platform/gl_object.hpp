#pragma once

#include <utility>

#include "platform/gl.hpp"

namespace glferry::detail {

/// Owns a GL name. It may be destroyed on any thread.
class GlObject {
 public:
  GlObject() = default;
  GlObject(Gl& gl, GlKind kind, std::uintptr_t name) noexcept : gl_(&gl), kind_(kind), name_(name) {}
  GlObject(GlObject&& other) noexcept : gl_(other.gl_), kind_(other.kind_), name_(std::exchange(other.name_, 0)) {}
  GlObject& operator=(GlObject other) noexcept {
    std::swap(gl_, other.gl_);
    std::swap(kind_, other.kind_);
    std::swap(name_, other.name_);
    return *this;
  }
  ~GlObject() {
    if (name_ != 0) gl_->discard(kind_, name_);
  }

  explicit operator bool() const noexcept { return name_ != 0; }
  [[nodiscard]] GLuint get() const noexcept { return static_cast<GLuint>(name_); }

 private:
  friend class GlFence;

  Gl* gl_ = nullptr;
  GlKind kind_ = GlKind::buffer;
  std::uintptr_t name_ = 0;
};

/// Marks a point in GL's commands. A default one has been passed, and so has any that is asked
/// without its GL context.
class GlFence {
 public:
  GlFence() = default;
  explicit GlFence(Gl& gl);

  [[nodiscard]] bool passed() const { return wait_for(0); }
  void wait() const;

 private:
  [[nodiscard]] bool wait_for(GLuint64 nanoseconds) const;

  GlObject sync_;
};

}  // namespace glferry::detail
