#pragma once

#include <string>
#include <vector>

namespace glferry::detail {

/// Makes current the GL context that a window on this machine's display would get, through GLX or,
/// with no X server, through EGL on Wayland. It is for short-lived probes, and is never destroyed.
/// Returns the X server's extensions.
std::vector<std::string> make_display_gl_current();

[[nodiscard]] bool has_display();

}  // namespace glferry::detail
