#pragma once

#include <optional>

#include "device/cuda/cuda_image.hpp"
#include "transport/shared/memory_pool.hpp"
#include "transport/transport.hpp"

namespace glferry::detail {

/// A GL object and a CUDA pointer or array over the same memory.
class SharedStorage final : public Storage {
 public:
  SharedStorage(Backend& backend, const Drivers& drivers, MemoryPool& pool, const ObjectSpec& spec);

  void attach_gl() override;
  [[nodiscard]] GLuint gl_name() const noexcept override { return name_.get(); }
  [[nodiscard]] ComputeMemory memory() const override;
  [[nodiscard]] GlFence detach_gl() override;

 private:
  Gl& gl_;
  ObjectSpec laid_out_;
  MemoryPool::Range range_;
  GlObject name_;
  CudaOwner<CUmipmappedArray> array_;
  std::optional<CudaImage> image_;
};

}  // namespace glferry::detail
