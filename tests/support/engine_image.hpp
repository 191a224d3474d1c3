#pragma once

#include <glferry/spec.hpp>

#include "gl_context.hpp"

namespace glferry::test {

/// A texture that the test owns, as an engine would.
struct EngineTexture {
  explicit EngineTexture(GLenum target = GL_TEXTURE_2D) { glCreateTextures(target, 1, &name); }
  EngineTexture(const EngineTexture&) = delete;
  EngineTexture& operator=(const EngineTexture&) = delete;
  ~EngineTexture() { glDeleteTextures(1, &name); }

  /// As older engines do it: mutable, and incomplete under the default filter.
  void specify(GLenum internal_format, int width, int height, GLenum format, GLenum type, const void* texels) const {
    glBindTexture(GL_TEXTURE_2D, name);
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(internal_format), width, height, 0, format, type, texels);
    glBindTexture(GL_TEXTURE_2D, 0);
  }

  GLuint name = 0;
};

struct EngineRenderbuffer {
  EngineRenderbuffer(GLenum internal_format, int width, int height, int samples = 0) {
    glCreateRenderbuffers(1, &name);
    glNamedRenderbufferStorageMultisample(name, samples, internal_format, width, height);
  }
  EngineRenderbuffer(const EngineRenderbuffer&) = delete;
  EngineRenderbuffer& operator=(const EngineRenderbuffer&) = delete;
  ~EngineRenderbuffer() { glDeleteRenderbuffers(1, &name); }

  GLuint name = 0;
};

}  // namespace glferry::test
