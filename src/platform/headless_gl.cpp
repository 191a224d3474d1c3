#include "platform/headless_gl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "platform/egl.hpp"
#include "support/failure.hpp"

namespace glferry::detail {
namespace {

/// The API that EGL's calls mean is the thread's state, and so the program's.
class DesktopGlBound : Immovable {
 public:
  DesktopGlBound() { egl_.BindAPI(EGL_OPENGL_API); }
  ~DesktopGlBound() { egl_.BindAPI(saved_); }

 private:
  const Egl& egl_ = Egl::get();
  EGLenum saved_ = egl_.QueryAPI();
};

// NVIDIA gives the version that is asked for, and no more.
EGLContext create_newest_context(const Egl& egl, EGLDisplay display) {
  for (const EGLint version : {46, 45, 33}) {
    const std::array<EGLint, 5> attributes{EGL_CONTEXT_MAJOR_VERSION, version / 10, EGL_CONTEXT_MINOR_VERSION, version % 10, EGL_NONE};
    if (EGLContext context = egl.CreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data())) return context;
  }
  return EGL_NO_CONTEXT;
}

}  // namespace

HeadlessGl::HeadlessGl(const std::optional<Uuid>& gpu) {
  const Egl& egl = Egl::get();
  const DesktopGlBound api;
  std::vector<EglDevice> devices = egl.devices();
  std::ranges::stable_partition(devices, [&gpu](const EglDevice& device) { return gpu && device.gpu == gpu; });

  
  for (const EglDevice& device : devices) {
    // A display is shared by the whole process, so it is never terminated.
    display_ = egl.GetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device.handle, nullptr);
    if (display_ == EGL_NO_DISPLAY || egl.Initialize(display_, nullptr, nullptr) == EGL_FALSE) continue;
    context_ = create_newest_context(egl, display_);
    if (context_ == EGL_NO_CONTEXT) continue;
    if (const auto error = caught([this] { make_current(); })) {
      egl.DestroyContext(display_, context_);
      std::rethrow_exception(error);
    }
    return;
  }
  throw Failure(ErrorCode::unsupported, fmt::format("None of EGL's {} devices could make a desktop GL context.", devices.size()),
                "Install a GL driver with EGL, such as NVIDIA's or Mesa's (libegl-mesa0). In a container, add "
                "\"graphics\" to NVIDIA_DRIVER_CAPABILITIES.");
}

HeadlessGl::~HeadlessGl() {
  const Egl& egl = Egl::get();
  const DesktopGlBound api;
  if (egl.GetCurrentContext() == context_) egl.MakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  egl.DestroyContext(display_, context_);
}

void HeadlessGl::make_current() const {
  const Egl& egl = Egl::get();
  const DesktopGlBound api;
  if (egl.MakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE) return;
  throw Failure(ErrorCode::wrong_thread,
                fmt::format("eglMakeCurrent gave error {:#x}: the context is current on another thread, or a GLX "
                            "context is current on this one.", egl.GetError()),
                "Release that context first, or give the headless Context a thread of its own.");
}

}  // namespace glferry::detail
