#include <glferry/for_each.hpp>

#include "convert_kernels.hpp"

namespace glferry::bench {
namespace {

using test::pattern;

Queue on(cudaStream_t stream) { return {stream, Device::cuda, true}; }

}  // namespace

void write_planes(float* planes, Extent extent, Word seed, cudaStream_t stream) {
  for_each(on(stream), extent, [=] GLFERRY_HOST_DEVICE(int x, int y, int /*z*/) {
    const Word word = pattern(((extent.height - 1 - y) * extent.width) + x, seed);
    for (int plane = 0; plane < 3; ++plane)
      planes[(plane * extent.count()) + (y * extent.width) + x] = ((word >> (8 * plane)) & 255U) / 255.0F;
  });
}

void planes_to_flipped_rgba(const float* planes, uchar4* texels, Extent extent, cudaStream_t stream) {
  for_each(on(stream), extent, [=] GLFERRY_HOST_DEVICE(int x, int y, int /*z*/) {
    const auto channel = [&](int plane) {
      return static_cast<unsigned char>(
          (fminf(fmaxf(planes[(plane * extent.count()) + (y * extent.width) + x], 0), 1) * 255) + 0.5F);
    };
    texels[((extent.height - 1 - y) * extent.width) + x] = {channel(0), channel(1), channel(2), 255};
  });
}

void render_to_planes(const uchar4* colour, const float* depth, float* planes, Extent extent, cudaStream_t stream) {
  const std::size_t count = extent.count();
  for_each(on(stream), count, [=] GLFERRY_HOST_DEVICE(std::size_t index) {
    const uchar4 texel = colour[index];
    planes[index] = texel.x * (1 / 255.0F);
    planes[count + index] = texel.y * (1 / 255.0F);
    planes[(2 * count) + index] = texel.z * (1 / 255.0F);
    planes[(3 * count) + index] = depth[index];
  });
}

void check_planes(const float* planes, Extent extent, Word seed, bool everywhere, Word* wrong, cudaStream_t stream) {
  const std::size_t count = extent.count();
  for_each(on(stream), everywhere ? count : 256, [=] GLFERRY_HOST_DEVICE(std::size_t place) {
    const std::size_t index = everywhere ? place : pattern(place, ~seed) % static_cast<Word>(count);
    Word seen = 0;
    for (int plane = 0; plane < 4; ++plane)
      seen |= static_cast<Word>((planes[(plane * count) + index] * (plane < 3 ? 255 : 256)) + 0.5F) << (8 * plane);
    if (seen != pattern(index, seed)) *wrong = 1;
  });
}

void write_plausible_numbers(Word* words, std::size_t count, cudaStream_t stream) {
  for_each(on(stream), count, [=] GLFERRY_HOST_DEVICE(std::size_t index) {
    words[index] = (pattern(index, 0) & 0x07ff07ffU) | 0x38003800U;
  });
}

}  // namespace glferry::bench
