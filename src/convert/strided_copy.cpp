#include "convert/strided_copy.hpp"

#include <array>

#include "convert/arrays.hpp"

namespace glferry::detail {
namespace {

struct Axis {
  std::int64_t count = 1;
  std::int64_t source_stride = 0;
  std::int64_t target_stride = 0;
};

/// Fastest first, with neighbours joined where both arrays run on without a gap. One more than any
/// array has is left for padding.
std::array<Axis, ArrayView::max_rank + 1> joined_axes(const ArrayView& source, const ArrayView& target) {
  std::array<Axis, ArrayView::max_rank + 1> axes{};
  std::size_t used = 0;
  for (std::size_t index = source.shape.size(); index-- > 0;) {
    const Axis axis{source.shape[index], source.strides[index], target.strides[index]};
    if (axis.count == 1) continue;
    Axis* last = used > 0 ? &axes.at(used - 1) : nullptr;
    if (last != nullptr && axis.source_stride == last->source_stride * last->count &&
        axis.target_stride == last->target_stride * last->count) {
      last->count *= axis.count;
    } else {
      axes.at(used++) = axis;
    }
  }
  return axes;
}

}  // namespace

void plan_strided_copy(const ArrayView& source, const ArrayView& target, void (*run)(const Recipe&, const void*),
                       const void* context) {
  if (footprint(source).payload == 0) return;
  auto axes = joined_axes(source, target);
  // A short fastest axis, such as a vertex's coordinates, travels as a pixel's channels.
  if (axes[0].count > 4) axes = {Axis{}, axes[0], axes[1], axes[2], axes[3]};
  const auto& [channels, across, down, deep, outer] = axes;

  Recipe recipe = plain_recipe(source.type, target.type);
  Job& job = recipe.job;
  job.width = across.count;
  job.height = down.count;
  job.depth = deep.count;
  job.source_channels = job.target_channels = static_cast<int>(channels.count);
  for (std::int64_t index = 0; index < outer.count; ++index) {
    const auto end_of = [&](const ArrayView& array, std::int64_t Axis::* stride) {
      return Strided{const_cast<std::byte*>(static_cast<const std::byte*>(array.data)) + (index * axes[4].*stride),
                     axes[1].*stride,
                     axes[2].*stride,
                     axes[3].*stride,
                     axes[0].*stride,
                     job.source_channels,
                     element_bytes(array.type)};
    };
    job.source = end_of(source, &Axis::source_stride);
    job.target = end_of(target, &Axis::target_stride);
    run(recipe, context);
  }
}

}  // namespace glferry::detail
