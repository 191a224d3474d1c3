#pragma once

#include <string>

#include "convert/job.hpp"
#include "device/device.hpp"

// Checks a program's arrays, and finds their image axes. Each function throws a `Failure`.
namespace glferry::detail {

[[nodiscard]] int element_bytes(DataType type);
[[nodiscard]] std::string describe(const ArrayView& array);

/// The same array with its strides spelled out, if its shape and strides make sense.
[[nodiscard]] ArrayView with_strides(const ArrayView& array);
/// One of the same shape and type, packed, at `data`.
[[nodiscard]] ArrayView packed_like(const ArrayView& array, const void* data, Memory memory);

// The rest take an array from `with_strides`.

struct Footprint {
  const std::byte* begin;
  std::size_t bytes;    ///< From its lowest byte to its highest.
  std::size_t payload;  ///< Of its elements alone.
};

[[nodiscard]] Footprint footprint(const ArrayView& array);

/// It is the kind of memory that it says, stays within its allocation, and can be written if need be.
void check_array_memory(ComputeDevice& device, const ArrayView& array, bool writes);

struct ImageAxes {
  Strided strided;
  std::int64_t width = 1;
  std::int64_t height = 1;
  std::int64_t depth = 1;
};

/// How three axes are read when no layout is given.
enum class ThreeAxes : unsigned char { one_image, stack_of_images, either };

[[nodiscard]] ImageAxes image_axes(const ArrayView& array, Layout layout, ThreeAxes three_axes, bool bgr);

}  // namespace glferry::detail
