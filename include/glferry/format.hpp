#pragma once

#include <cstddef>
#include <glferry/config.hpp>

namespace glferry {

/// Texture formats, named after GL's sized internal formats.
// clang-format off
enum class Format : unsigned char {
  r8, rg8, rgba8,
  r8_snorm, rg8_snorm, rgba8_snorm,
  r8ui, rg8ui, rgba8ui,
  r8i, rg8i, rgba8i,
  r16, rg16, rgba16,
  r16_snorm, rg16_snorm, rgba16_snorm,
  r16ui, rg16ui, rgba16ui,
  r16i, rg16i, rgba16i,
  r16f, rg16f, rgba16f,
  r32ui, rg32ui, rgba32ui,
  r32i, rg32i, rgba32i,
  r32f, rg32f, rgba32f,
  srgb8_alpha8, rgb10_a2, r11f_g11f_b10f, depth32f,
};
// clang-format on

/// The formats are numbered from zero up to this.
inline constexpr int format_count = static_cast<int>(Format::depth32f) + 1;

/// The type of each stored word of a texel.
enum class Scalar : unsigned char { u8, i8, u16, i16, u32, i32, f16, f32 };

/// What the stored words mean when a texel is sampled.
enum class Encoding : unsigned char { integer, normalized, floating, srgb, rgb10_a2, r11f_g11f_b10f };

struct FormatInfo {
  const char* name;
  Scalar scalar;
  int scalars;  ///< Stored words in a texel. A packed format has one.
  Encoding encoding;
  std::size_t texel_bytes;
  unsigned int gl_internal_format;
};

GLFERRY_API const FormatInfo& format_info(Format format);

}  // namespace glferry
