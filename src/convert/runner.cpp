#include "convert/runner.hpp"

#include <algorithm>

namespace glferry::detail {

Packing packing_of(const Strided& array, int pixel_step) {
  const std::int64_t size = array.element_bytes;
  const std::int64_t rows = reinterpret_cast<std::intptr_t>(array.data) | array.y | array.z;
  const auto aligned = [](std::int64_t addresses, std::int64_t bytes) {
    return addresses % std::min<std::int64_t>(bytes, 16) == 0;
  };
  if (pixel_step == 1 && array.x == size && aligned(rows | array.channel, 4 * size)) return Packing::planar;
  if (array.channel != size) return Packing::scattered;
  const std::int64_t pixel = size * array.channels;
  if (pixel_step == 1 && array.x == pixel && aligned(rows, 4 * (array.channels == 3 ? size : pixel)))
    return Packing::interleaved;
  return array.channels % 2 == 0 && aligned(rows | array.x, pixel) ? Packing::whole_pixels : Packing::scattered;
}

void run(const Recipe& recipe, [[maybe_unused]] ComputeDevice& device, [[maybe_unused]] Scratch& scratch,
         [[maybe_unused]] NativeStream stream) {
  if (recipe.job.width == 0 || recipe.job.height == 0 || recipe.job.depth == 0) return;
#if GLFERRY_HAS_CUDA
  if (device.facts().kind == Device::cuda) {
    run_on_cuda(recipe, device, scratch, stream);
    return;
  }
#endif
  run_on_cpu(recipe);
}

}  // namespace glferry::detail
