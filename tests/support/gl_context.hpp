#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

#include <memory>

namespace glferry::test {

/// A GL context of the test's own, as a program would have. `GLFERRY_TEST_GL=glx` makes it a GLX
/// window with the compatibility profile, and `software` puts it on Mesa beside whatever CUDA there is.
/// Otherwise it is a surfaceless EGL core context.
class GlContext {
 public:
  /// It is current afterwards.
  static std::unique_ptr<GlContext> create(const GlContext* share_with = nullptr);
  /// On Mesa's software device. Null if EGL has none.
  static std::unique_ptr<GlContext> create_in_software();

  virtual ~GlContext() = default;
  virtual void make_current() const = 0;
  virtual void release() const = 0;
};

}  // namespace glferry::test
