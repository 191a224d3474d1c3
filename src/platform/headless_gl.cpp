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
    const std::array<EGLint, 5> attributes{EGL_CONTEXT_MAJOR_VERSION, version / 10, EGL_CONTEXT_MINOR_VERSION,
                                           version % 10, EGL_NONE};
    if (EGLContext context = egl.CreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data()))
      return context;
  }
  return EGL_NO_CONTEXT;
}

}  // namespace

HeadlessGl::Undo::Undo() {
  const Egl& egl = Egl::get();
  if (egl.GetCurrentContext() == EGL_NO_CONTEXT) return;
  restore_ = [&egl, display = egl.GetCurrentDisplay(), draw = egl.GetCurrentSurface(EGL_DRAW),
              read = egl.GetCurrentSurface(EGL_READ),
              context = egl.GetCurrentContext()] { egl.MakeCurrent(display, draw, read, context); };
}

HeadlessGl::Undo::~Undo() {
  if (restore_ && std::uncaught_exceptions() > exceptions_) restore_();
}

std::unique_ptr<HeadlessGl> HeadlessGl::on_display(void* display) {
  const Egl& egl = Egl::get();
  const DesktopGlBound api;
  // A display is shared by the whole process, so it is never terminated.
  if (display == EGL_NO_DISPLAY || egl.Initialize(display, nullptr, nullptr) == EGL_FALSE) return nullptr;
  EGLContext context = create_newest_context(egl, display);
  if (context == EGL_NO_CONTEXT) return nullptr;
  std::unique_ptr<HeadlessGl> headless(new HeadlessGl(display, context));
  headless->make_current();
  return headless;
}

std::unique_ptr<HeadlessGl> HeadlessGl::on_device(void* device) {
  return on_display(Egl::get().GetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr));
}

std::unique_ptr<HeadlessGl> HeadlessGl::create(const std::optional<Uuid>& gpu) {
  std::vector<EglDevice> devices = Egl::get().devices();
  const auto wanted = std::ranges::find(devices, gpu, &EglDevice::gpu);
  if (gpu && wanted != devices.end()) std::rotate(devices.begin(), wanted, wanted + 1);
  for (const EglDevice& device : devices) {
    if (auto headless = on_device(device.handle)) return headless;
  }
  throw Failure(ErrorCode::unsupported,
                fmt::format("None of EGL's {} devices could make a desktop GL context.", devices.size()),
                "Install a GL driver with EGL, such as NVIDIA's or Mesa's (libegl-mesa0). In a container, add "
                "\"graphics\" to NVIDIA_DRIVER_CAPABILITIES.");
}

HeadlessGl::~HeadlessGl() {
  release();
  Egl::get().DestroyContext(display_, context_);
}

void HeadlessGl::release() const {
  const Egl& egl = Egl::get();
  const DesktopGlBound api;
  if (egl.GetCurrentContext() == context_) egl.MakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

void HeadlessGl::make_current() const {
  const Egl& egl = Egl::get();
  const DesktopGlBound api;
  if (egl.MakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE) return;
  const EGLint error = egl.GetError();
  if (error == EGL_SUCCESS) {
    throw Failure(ErrorCode::wrong_thread,
                  "Another thread has a GLX context current, as a Viewer's window does, and NVIDIA's driver then "
                  "refuses EGL ones.",
                  "Make the headless Context first, or start the program with __GLVND_DISALLOW_PATCHING=1.");
  }
  throw Failure(ErrorCode::wrong_thread,
                fmt::format("eglMakeCurrent gave error {:#x}: the context is current on another thread, or a GLX "
                            "context is current on this one.",
                            error),
                "Release that context first, or give the headless Context a thread of its own.");
}

}  // namespace glferry::detail
