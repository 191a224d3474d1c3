#include "device/device.hpp"
#include "support/failure.hpp"

namespace glferry::detail {

std::unique_ptr<ComputeDevice> open_cuda_device(std::span<const Uuid> /*gpus*/, CUctx_st* /*context*/) {
  throw Failure(ErrorCode::no_device, "This glferry was built without a CUDA toolkit, and has only the CPU device.",
                "Build it again with toolkit 12 or newer. To run without CUDA, ask for DeviceChoice::any.");
}

CUctx_st* thread_cuda_context() noexcept { return nullptr; }

}  // namespace glferry::detail
