#pragma once

#include <optional>

namespace glferry::detail {

/// EGL or GLX, as far as adopting a context needs them.
struct WindowSystem {
  using Function = void (*)();

  void* (*current_context)();
  Function (*find_function)(const char* name);

  /// The one that has a context current on this thread. It loads no library.
  static std::optional<WindowSystem> current();
};

}  // namespace glferry::detail
