#include <glferry/detail/texel_access.hpp>

namespace glferry::detail {
namespace {

template <class Word>
__device__ void write_words(const ImageLevel& target, Shape shape, Extent extent, const void* source) {
  const int x = static_cast<int>((blockIdx.x * blockDim.x) + threadIdx.x);
  const int y = static_cast<int>((blockIdx.y * blockDim.y) + threadIdx.y);
  const int z = static_cast<int>(blockIdx.z);
  if (x >= extent.width || y >= extent.height) return;
  const Word word = static_cast<const Word*>(source)[((std::ptrdiff_t{z} * extent.height + y) * extent.width) + x];
  store_texel(target, shape, x, y, z, word);
}

}  // namespace

extern "C" __global__ void write_image(ImageLevel target, Shape shape, Extent extent, int texel_bytes,
                                       const void* source) {
  switch (texel_bytes) {
    case 1: write_words<unsigned char>(target, shape, extent, source); break;
    case 2: write_words<unsigned short>(target, shape, extent, source); break;
    case 4: write_words<unsigned int>(target, shape, extent, source); break;
    case 8: write_words<uint2>(target, shape, extent, source); break;
    default: write_words<uint4>(target, shape, extent, source); break;
  }
}

}  // namespace glferry::detail
