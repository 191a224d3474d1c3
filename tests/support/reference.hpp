#pragma once

#include <array>
#include <glferry/convert.hpp>

#include "texels.hpp"

// The manual's conversions again, plainly and in double precision. It shares no code with the library's.
namespace glferry::test {

using Pixel = std::array<double, 4>;

[[nodiscard]] int size_of(DataType type);
[[nodiscard]] bool is_floating(DataType type);
[[nodiscard]] double load_number(DataType type, const std::byte* element);
void store_random_number(DataType type, std::byte* element, Random& random);

/// One channel of a texture, or an array's element.
struct Storage {
  double one = 1;  ///< The stored number that means 1.
  double lowest;
  double highest;
  int fraction_bits = -1;  ///< Negative for integers.
  int lowest_exponent = 0;

  static Storage of(DataType type, bool normalized);
  static Storage of(Format format, int channel);

  /// How many of its own units `stored` is from the nearest that it has to `exact`.
  [[nodiscard]] double units_between(double stored, double exact) const;
};

[[nodiscard]] int channels_of(Format format);
/// The stored numbers, not scaled.
[[nodiscard]] Pixel load_texel(Format format, const std::byte* texel);

// Both take stored numbers, and give exact ones in the target's units. A range is never automatic.
[[nodiscard]] Pixel expected_texel(Pixel elements, DataType type, int channels, Format format,
                                   const ToTexture& options);
[[nodiscard]] Pixel expected_elements(Pixel texel, Format format, DataType type, const ToArray& options);

}  // namespace glferry::test
