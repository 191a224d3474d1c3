#include "kernels.hpp"

namespace glferry::bench {
namespace {

using test::pattern;

constexpr unsigned threads = 256;
const dim3 image_block(32, 8);
const dim3 image_grid(image_width / 32, image_height / 8);

__device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(now));
  return now;
}

__global__ void words_kernel(uint4* quads, std::size_t count, Word seed, unsigned least_nanoseconds) {
  const std::size_t quad = (std::size_t{blockIdx.x} * threads) + threadIdx.x;
  if (quad == 0 && least_nanoseconds != 0) {
    for (const unsigned long long start = nanoseconds(); nanoseconds() - start < least_nanoseconds;) {
    }
  }
  const std::size_t first = 4 * quad;
  if (first < count) quads[quad] = {pattern(first, seed), pattern(first + 1, seed), pattern(first + 2, seed), pattern(first + 3, seed)};
}

template <class Store>
__global__ void image_kernel(Store store, Word seed) {
  const unsigned x = (blockIdx.x * blockDim.x) + threadIdx.x;
  const unsigned y = (blockIdx.y * blockDim.y) + threadIdx.y;
  const Word word = pattern((y * image_width) + x, seed);
  store(x, y, make_float4(word & 255U, (word >> 8U) & 255U, (word >> 16U) & 255U, word >> 24U));
}

void launch_words(Word* words, std::size_t count, Word seed, unsigned least_nanoseconds, cudaStream_t stream) {
  words_kernel<<<(count / 4 + threads - 1) / threads, threads, 0, stream>>>(reinterpret_cast<uint4*>(words), count, seed, least_nanoseconds);
}

}  // namespace

void write_words(Word* words, std::size_t count, Word seed, cudaStream_t stream) { launch_words(words, count, seed, 0, stream); }

void simulate_step(Word* words, std::size_t count, Word seed, cudaStream_t stream) { launch_words(words, count, seed, 100'000, stream); }

void write_image(cudaSurfaceObject_t surface, Word seed, cudaStream_t stream) {
  const auto store = [=] __device__(unsigned x, unsigned y, float4 texel) { surf2Dwrite(texel, surface, x * sizeof(float4), y); };
  image_kernel<<<image_grid, image_block, 0, stream>>>(store, seed);
}

void write_image(float4* texels, Word seed, cudaStream_t stream) {
  const auto store = [=] __device__(unsigned x, unsigned y, float4 texel) { texels[(y * image_width) + x] = texel; };
  image_kernel<<<image_grid, image_block, 0, stream>>>(store, seed);
}

}  // namespace glferry::bench
