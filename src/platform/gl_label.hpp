#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "platform/gl_functions.hpp"

namespace glferry::detail {

/// An object's label, read with no allocation.
class GlLabel {
 public:
  static constexpr std::size_t longest = 255;  // What every driver takes.

  GlLabel(const GlFunctions& gl, GLenum identifier, GLuint name) {
    gl.GetObjectLabel(identifier, name, longest + 1, nullptr, text_.data());
  }

  [[nodiscard]] std::string_view text() const { return text_.data(); }

 private:
  std::array<char, longest + 1> text_{};
};

inline void set_gl_label(const GlFunctions& gl, GLenum identifier, GLuint name, std::string_view label) {
  if (label.empty()) return;
  gl.ObjectLabel(identifier, name, static_cast<GLsizei>(std::min(label.size(), GlLabel::longest)), &label.front());
}

}  // namespace glferry::detail
