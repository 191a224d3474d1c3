#pragma once

#include "device/cuda/cuda_context.hpp"
#include "platform/gl.hpp"
#include "platform/vulkan.hpp"

namespace glferry::detail {

/// Vulkan exports, and the other two import.
struct Drivers {
  const Vulkan& vulkan;
  const CudaContext& cuda;
  Gl& gl;
};

}  // namespace glferry::detail
