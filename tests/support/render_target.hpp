#pragma once

#include "gl_work.hpp"

namespace glferry::test {

/// A bound framebuffer and vertex array, for the length of a test's drawing.
class RenderTarget {
 public:
  RenderTarget(int width, int height) {
    glCreateFramebuffers(1, &framebuffer);
    glCreateVertexArrays(1, &vertex_array);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBindVertexArray(vertex_array);
    glViewport(0, 0, width, height);
  }
  RenderTarget(const RenderTarget&) = delete;
  RenderTarget& operator=(const RenderTarget&) = delete;
  ~RenderTarget() {
    glDisable(GL_DEPTH_TEST);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteVertexArrays(1, &vertex_array);
  }

  void attach(GLenum attachment, GLuint texture) const {
    glNamedFramebufferTexture(framebuffer, attachment, texture, 0);
  }

  /// A slanted triangle over part of the target, so that cleared and drawn texels both remain.
  static constexpr const char* triangle = R"(
void main() {
  gl_Position = vec4[](vec4(-0.9, -0.8, -0.5, 1), vec4(0.9, -0.6, 0.1, 1), vec4(-0.2, 0.9, 0.7, 1))[gl_VertexID];
})";

  GLuint framebuffer = 0;
  GLuint vertex_array = 0;
};

}  // namespace glferry::test
