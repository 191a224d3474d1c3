#include "gl_context.hpp"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <array>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

namespace glferry::test {
namespace {

constexpr const char* software_device = "EGL_MESA_device_software";

/// Of the first device that has `extension` and starts.
EGLDisplay find_display(std::string_view extension) {
  const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  const auto text = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(eglGetProcAddress("eglQueryDeviceStringEXT"));
  std::array<EGLDeviceEXT, 16> devices{};
  EGLint count = 0;
  if (list != nullptr) list(devices.size(), devices.data(), &count);
  for (int index = 0; index < count; ++index) {
    if (std::string_view(text(devices.at(index), EGL_EXTENSIONS)).find(extension) == std::string_view::npos) continue;
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices.at(index), nullptr);
    if (eglInitialize(display, nullptr, nullptr) == EGL_TRUE) return display;
  }
  return EGL_NO_DISPLAY;
}

class EglContext final : public GlContext {
 public:
  EglContext(EGLDisplay display, const EglContext* share_with) : display_(display) {
    constexpr std::array<EGLint, 5> version{EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
    eglBindAPI(EGL_OPENGL_API);
    context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR,
                                share_with != nullptr ? share_with->context_ : EGL_NO_CONTEXT, version.data());
    if (context_ == EGL_NO_CONTEXT) throw std::runtime_error("EGL made no GL 4.5 context");
  }
  ~EglContext() override {
    if (eglGetCurrentContext() == context_) release();
    eglDestroyContext(display_, context_);
  }

  void make_current() const override {
    eglBindAPI(EGL_OPENGL_API);
    if (eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) != EGL_TRUE)
      throw std::runtime_error("eglMakeCurrent failed");
  }
  void release() const override { eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT); }

 private:
  EGLDisplay display_;
  EGLContext context_;
};

class GlxWindow final : public GlContext {
 public:
  explicit GlxWindow(const GlxWindow* share_with) {
    if (glfwInit() != GLFW_TRUE) throw std::runtime_error("GLFW found no display");
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_COMPAT_PROFILE);
    window_ = glfwCreateWindow(64, 64, "glferry tests", nullptr, share_with != nullptr ? share_with->window_ : nullptr);
    if (window_ == nullptr) throw std::runtime_error("GLFW made no GL 4.5 window");
  }
  ~GlxWindow() override { glfwDestroyWindow(window_); }

  void make_current() const override { glfwMakeContextCurrent(window_); }
  void release() const override { glfwMakeContextCurrent(nullptr); }

 private:
  GLFWwindow* window_;
};

}  // namespace

std::unique_ptr<GlContext> GlContext::create(const GlContext* share_with) {
  const char* variable = std::getenv("GLFERRY_TEST_GL");
  const std::string_view choice = variable != nullptr ? variable : "";
  std::unique_ptr<GlContext> context;
  if (choice == "glx") {
    context = std::make_unique<GlxWindow>(static_cast<const GlxWindow*>(share_with));
  } else {
    context = std::make_unique<EglContext>(find_display(choice == "software" ? software_device : ""),
                                           static_cast<const EglContext*>(share_with));
  }
  context->make_current();
  return context;
}

std::unique_ptr<GlContext> GlContext::create_in_software() {
  EGLDisplay display = find_display(software_device);
  if (display == EGL_NO_DISPLAY) return nullptr;
  auto context = std::make_unique<EglContext>(display, nullptr);
  context->make_current();
  return context;
}

}  // namespace glferry::test
