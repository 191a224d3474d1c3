#include <algorithm>

#include "kernels.hpp"
#include "support/gpu_clock.hpp"

namespace glferry::bench {
namespace {

using test::pattern;

constexpr unsigned threads = 256;
const dim3 image_block(32, 8);
const dim3 image_grid(image_width / 32, image_height / 8);

struct Targets {
  Word* buffers[most_buffers];
};

__global__ void words_kernel(const __grid_constant__ Targets targets, std::size_t count, Word seed,
                             int least_microseconds) {
  const std::size_t first = 4 * ((std::size_t{blockIdx.x} * threads) + threadIdx.x);
  if (first == 0 && least_microseconds != 0) test::spin_for_microseconds(least_microseconds);
  if (first >= count) return;
  seed += blockIdx.y;
  *reinterpret_cast<uint4*>(targets.buffers[blockIdx.y] + first) = {pattern(first, seed), pattern(first + 1, seed),
                                                                    pattern(first + 2, seed), pattern(first + 3, seed)};
}

template <class Store>
__global__ void image_kernel(Store store, Word seed) {
  const unsigned x = (blockIdx.x * blockDim.x) + threadIdx.x;
  const unsigned y = (blockIdx.y * blockDim.y) + threadIdx.y;
  const Word word = pattern((y * image_width) + x, seed);
  store(x, y, make_float4(word & 255U, (word >> 8U) & 255U, (word >> 16U) & 255U, word >> 24U));
}

void launch_words(Span<Word* const> buffers, std::size_t count, Word seed, int least_microseconds,
                  cudaStream_t stream) {
  Targets targets{};
  std::copy(buffers.begin(), buffers.end(), targets.buffers);
  const dim3 grid((count / 4 + threads - 1) / threads, buffers.size());
  words_kernel<<<grid, threads, 0, stream>>>(targets, count, seed, least_microseconds);
}

}  // namespace

void write_words(Span<Word* const> buffers, std::size_t count, Word seed, cudaStream_t stream) {
  launch_words(buffers, count, seed, 0, stream);
}

void write_words(Word* words, std::size_t count, Word seed, cudaStream_t stream) {
  launch_words({&words, 1}, count, seed, 0, stream);
}

void simulate_step(Word* words, std::size_t count, Word seed, cudaStream_t stream) {
  launch_words({&words, 1}, count, seed, 100, stream);
}

void write_image(cudaSurfaceObject_t surface, Word seed, cudaStream_t stream) {
  const auto store = [=] __device__(unsigned x, unsigned y, float4 texel) {
    surf2Dwrite(texel, surface, x * sizeof(float4), y);
  };
  image_kernel<<<image_grid, image_block, 0, stream>>>(store, seed);
}

void write_image(float4* texels, Word seed, cudaStream_t stream) {
  const auto store = [=] __device__(unsigned x, unsigned y, float4 texel) { texels[(y * image_width) + x] = texel; };
  image_kernel<<<image_grid, image_block, 0, stream>>>(store, seed);
}

}  // namespace glferry::bench
