#pragma once

#include <vector>

#include "device/cuda/cuda_context.hpp"

namespace glferry::detail {

[[nodiscard]] CUDA_ARRAY3D_DESCRIPTOR array_descriptor(const TextureSpec& spec);

/// The surface and texture objects over a CUDA array that it does not own.
class CudaImage : Immovable {
 public:
  CudaImage(const CudaContext& cuda, const TextureSpec& spec, CUmipmappedArray levels);

  /// Makes them again, for another array. No kernel may still be using the old ones.
  void bind(const TextureSpec& spec, CUmipmappedArray levels);

  [[nodiscard]] std::span<const ImageLevel> levels() const noexcept { return handles_.levels; }

 private:
  struct Handles : Immovable {
    explicit Handles(const CudaContext& context) : cuda(context) {}
    ~Handles() { clear(); }
    void clear() noexcept;

    const CudaContext& cuda;
    std::vector<ImageLevel> levels;
  } handles_;
};

/// Copies between a level's origin and packed memory of the host or the device.
void copy_to_array(const CudaContext& cuda, const ImageLevel& target, const TextureSpec& spec, Extent extent,
                   const void* source, NativeStream stream);
void copy_from_array(const CudaContext& cuda, void* target, const ImageLevel& source, const TextureSpec& spec,
                     NativeStream stream);

[[nodiscard]] std::unique_ptr<Replica> make_image_replica(const CudaContext& cuda, const TextureSpec& spec,
                                                          std::byte* host);

}  // namespace glferry::detail
