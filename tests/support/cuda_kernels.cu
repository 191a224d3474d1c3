#include <cuda/std/span>

#include "cuda_kernels.hpp"
#include "gpu_clock.hpp"

namespace glferry::test {
namespace {

__global__ void clear(cuda::std::span<Word> words) { words[0] = 0; }

// A wild store would do too, but on an H100 it stops every later process from rasterising.
__global__ void fault() {
  spin_for_microseconds(10'000);
  __trap();
}

__global__ void paint(cudaSurfaceObject_t surface) {
  surf2Dwrite(make_uchar4(threadIdx.x, blockIdx.x, 0, 255), surface, threadIdx.x * sizeof(uchar4), blockIdx.x);
}

__global__ void sample(cudaTextureObject_t texture, float level, Span<Word> out) {
  out[0] = __float2uint_rn(255 * tex2DLod<float4>(texture, 0.5F, 0.5F, level).x);
}

}  // namespace

void launch_with_too_many_threads(Span<Word> words) { clear<<<1, 4096, 0, words.queue().stream>>>(words); }

void launch_faulting_kernel(Stream stream) { fault<<<1, 1, 0, stream>>>(); }

void paint_with_surface(unsigned long long surface, Extent extent, Stream stream) {
  paint<<<extent.height, extent.width, 0, stream>>>(surface);
}

void sample_with_texture_object(unsigned long long texture, float level, Span<Word> out) {
  sample<<<1, 1, 0, out.queue().stream>>>(texture, level, out);
}

}  // namespace glferry::test
