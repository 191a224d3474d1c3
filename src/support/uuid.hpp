#pragma once

#include <array>

namespace glferry::detail {

/// How GL, EGL, Vulkan and CUDA each identify a GPU.
using Uuid = std::array<unsigned char, 16>;

}  // namespace glferry::detail
