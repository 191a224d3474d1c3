#pragma once

#include <glferry/spec.hpp>
#include <string>

#include "platform/gl.hpp"

// Asks GL about a program's objects, without raising a GL error.
namespace glferry::detail {

/// A texture, renderbuffer or framebuffer attachment as GL has it now.
struct GlImage {
  GLuint name = 0;
  GLenum target = GL_NONE;
  GLenum internal_format = GL_NONE;  ///< Sized, also if the program gave an unsized one.
  bool unsized = false;
  int samples = 0;
  Extent extent;
  int levels = 1;
  GLenum attachment = GL_NONE;  ///< Of a framebuffer, whose target is `GL_FRAMEBUFFER`.

  bool operator==(const GlImage&) const = default;
};

// Each needs the name of such an object.
[[nodiscard]] GLenum texture_target(const Gl& gl, GLuint name);
[[nodiscard]] GlImage inspect_texture(const Gl& gl, GLuint name, GLenum target);
/// One layer of it, with no target.
[[nodiscard]] GlImage inspect_level(const Gl& gl, GLuint texture, int level);
[[nodiscard]] GlImage inspect_renderbuffer(const Gl& gl, GLuint name);

/// How an image appears to the compute device. Throws if no format can hold it.
[[nodiscard]] TextureSpec spec_for(const GlImage& image);
[[nodiscard]] bool has_stencil(const GlImage& image);
[[nodiscard]] std::string describe(const GlImage& image);

}  // namespace glferry::detail
