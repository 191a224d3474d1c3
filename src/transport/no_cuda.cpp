#include "support/failure.hpp"
#include "transport/transport.hpp"

namespace glferry::detail {

std::unique_ptr<Backend> open_shared_backend(Gl& /*gl*/, ComputeDevice& /*device*/) {
  throw Failure(ErrorCode::unsupported, "This glferry was built without a CUDA toolkit.", "Build it again with one.");
}

std::unique_ptr<Backend> open_registered_backend(Gl& gl, ComputeDevice& device) {
  return open_shared_backend(gl, device);
}

}  // namespace glferry::detail
