#pragma once

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <optional>
#include <vector>

#include "support/uuid.hpp"

// clang-format off
#define GLFERRY_EGL_FUNCTIONS(X) \
  X(BindAPI) X(CreateContext) X(DestroyContext) X(GetCurrentContext) X(GetCurrentDisplay) X(GetCurrentSurface) \
  X(GetError) X(GetPlatformDisplay) X(GetProcAddress) X(Initialize) X(MakeCurrent) X(QueryAPI)
// clang-format on

namespace glferry::detail {

struct EglDevice {
  EGLDeviceEXT handle;
  std::optional<Uuid> gpu;
};

struct Egl {
#define GLFERRY_DECLARE(name) decltype(&::egl##name) name = nullptr;
  GLFERRY_EGL_FUNCTIONS(GLFERRY_DECLARE)
#undef GLFERRY_DECLARE

  /// Loads libEGL on the first call.
  static const Egl& get();

  [[nodiscard]] std::vector<EglDevice> devices() const;
};

}  // namespace glferry::detail
