#pragma once

#include "transport/transport.hpp"

namespace glferry::detail {

/// Moves a buffer and a texture each way, and throws if a byte is wrong. Drivers have been seen to
/// accept every call and share nothing.
void run_self_test(Gl& gl, ComputeDevice& device, Backend& backend);

}  // namespace glferry::detail
