#include "platform/format_table.hpp"

#include <fmt/format.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <array>

#include "platform/gl_functions.hpp"
#include "support/failure.hpp"

namespace glferry {
namespace {

using enum Scalar;
using enum Encoding;

struct ScalarRow {
  std::size_t bytes;
  GLenum gl_type;
};

constexpr std::array<ScalarRow, 8> scalar_rows{{{1, GL_UNSIGNED_BYTE},
                                                {1, GL_BYTE},
                                                {2, GL_UNSIGNED_SHORT},
                                                {2, GL_SHORT},
                                                {4, GL_UNSIGNED_INT},
                                                {4, GL_INT},
                                                {2, GL_HALF_FLOAT},
                                                {4, GL_FLOAT}}};

constexpr const ScalarRow& row_of(Scalar scalar) { return scalar_rows.at(static_cast<std::size_t>(scalar)); }

struct FormatRow {
  FormatInfo info;
  VkFormat vulkan;
};

constexpr FormatRow row(const char* name, Scalar scalar, int scalars, Encoding encoding, GLenum gl, VkFormat vulkan) {
  return {{name, scalar, scalars, encoding, row_of(scalar).bytes * static_cast<std::size_t>(scalars), gl}, vulkan};
}

// In the order of `Format`.
constexpr std::array<FormatRow, format_count> format_rows{
    row("r8", u8, 1, normalized, GL_R8, VK_FORMAT_R8_UNORM),
    row("rg8", u8, 2, normalized, GL_RG8, VK_FORMAT_R8G8_UNORM),
    row("rgba8", u8, 4, normalized, GL_RGBA8, VK_FORMAT_R8G8B8A8_UNORM),
    row("r8_snorm", i8, 1, normalized, GL_R8_SNORM, VK_FORMAT_R8_SNORM),
    row("rg8_snorm", i8, 2, normalized, GL_RG8_SNORM, VK_FORMAT_R8G8_SNORM),
    row("rgba8_snorm", i8, 4, normalized, GL_RGBA8_SNORM, VK_FORMAT_R8G8B8A8_SNORM),
    row("r8ui", u8, 1, integer, GL_R8UI, VK_FORMAT_R8_UINT),
    row("rg8ui", u8, 2, integer, GL_RG8UI, VK_FORMAT_R8G8_UINT),
    row("rgba8ui", u8, 4, integer, GL_RGBA8UI, VK_FORMAT_R8G8B8A8_UINT),
    row("r8i", i8, 1, integer, GL_R8I, VK_FORMAT_R8_SINT),
    row("rg8i", i8, 2, integer, GL_RG8I, VK_FORMAT_R8G8_SINT),
    row("rgba8i", i8, 4, integer, GL_RGBA8I, VK_FORMAT_R8G8B8A8_SINT),
    row("r16", u16, 1, normalized, GL_R16, VK_FORMAT_R16_UNORM),
    row("rg16", u16, 2, normalized, GL_RG16, VK_FORMAT_R16G16_UNORM),
    row("rgba16", u16, 4, normalized, GL_RGBA16, VK_FORMAT_R16G16B16A16_UNORM),
    row("r16_snorm", i16, 1, normalized, GL_R16_SNORM, VK_FORMAT_R16_SNORM),
    row("rg16_snorm", i16, 2, normalized, GL_RG16_SNORM, VK_FORMAT_R16G16_SNORM),
    row("rgba16_snorm", i16, 4, normalized, GL_RGBA16_SNORM, VK_FORMAT_R16G16B16A16_SNORM),
    row("r16ui", u16, 1, integer, GL_R16UI, VK_FORMAT_R16_UINT),
    row("rg16ui", u16, 2, integer, GL_RG16UI, VK_FORMAT_R16G16_UINT),
    row("rgba16ui", u16, 4, integer, GL_RGBA16UI, VK_FORMAT_R16G16B16A16_UINT),
    row("r16i", i16, 1, integer, GL_R16I, VK_FORMAT_R16_SINT),
    row("rg16i", i16, 2, integer, GL_RG16I, VK_FORMAT_R16G16_SINT),
    row("rgba16i", i16, 4, integer, GL_RGBA16I, VK_FORMAT_R16G16B16A16_SINT),
    row("r16f", f16, 1, floating, GL_R16F, VK_FORMAT_R16_SFLOAT),
    row("rg16f", f16, 2, floating, GL_RG16F, VK_FORMAT_R16G16_SFLOAT),
    row("rgba16f", f16, 4, floating, GL_RGBA16F, VK_FORMAT_R16G16B16A16_SFLOAT),
    row("r32ui", u32, 1, integer, GL_R32UI, VK_FORMAT_R32_UINT),
    row("rg32ui", u32, 2, integer, GL_RG32UI, VK_FORMAT_R32G32_UINT),
    row("rgba32ui", u32, 4, integer, GL_RGBA32UI, VK_FORMAT_R32G32B32A32_UINT),
    row("r32i", i32, 1, integer, GL_R32I, VK_FORMAT_R32_SINT),
    row("rg32i", i32, 2, integer, GL_RG32I, VK_FORMAT_R32G32_SINT),
    row("rgba32i", i32, 4, integer, GL_RGBA32I, VK_FORMAT_R32G32B32A32_SINT),
    row("r32f", f32, 1, floating, GL_R32F, VK_FORMAT_R32_SFLOAT),
    row("rg32f", f32, 2, floating, GL_RG32F, VK_FORMAT_R32G32_SFLOAT),
    row("rgba32f", f32, 4, floating, GL_RGBA32F, VK_FORMAT_R32G32B32A32_SFLOAT),
    row("srgb8_alpha8", u8, 4, srgb, GL_SRGB8_ALPHA8, VK_FORMAT_R8G8B8A8_SRGB),
    row("rgb10_a2", u32, 1, rgb10_a2, GL_RGB10_A2, VK_FORMAT_A2B10G10R10_UNORM_PACK32),
    row("r11f_g11f_b10f", u32, 1, r11f_g11f_b10f, GL_R11F_G11F_B10F, VK_FORMAT_B10G11R11_UFLOAT_PACK32),
    row("depth32f", f32, 1, floating, GL_DEPTH_COMPONENT32F, VK_FORMAT_D32_SFLOAT),
};

}  // namespace

const FormatInfo& format_info(Format format) {
  const auto index = static_cast<std::size_t>(format);
  if (index < format_rows.size()) return format_rows[index].info;
  throw detail::to_error({ErrorCode::invalid_argument, fmt::format("No format has the number {}.", index),
                          "Use one of the names in glferry::Format."},
                         "a format", {"format_info", Site{}});
}

namespace detail {

PixelType pixel_type(Format format) {
  const FormatInfo& info = format_info(format);
  if (format == Format::depth32f) return {GL_DEPTH_COMPONENT, GL_FLOAT};
  if (info.encoding == rgb10_a2) return {GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV};
  if (info.encoding == r11f_g11f_b10f) return {GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV};
  constexpr std::array<GLenum, 3> colour{GL_RED, GL_RG, GL_RGBA};
  constexpr std::array<GLenum, 3> whole{GL_RED_INTEGER, GL_RG_INTEGER, GL_RGBA_INTEGER};
  return {(info.encoding == integer ? whole : colour).at(static_cast<std::size_t>(info.scalars / 2)),
          row_of(info.scalar).gl_type};
}

int vulkan_format(Format format) { return format_rows.at(static_cast<std::size_t>(format)).vulkan; }

std::optional<Format> format_of(unsigned int gl_internal_format) {
  const auto* found = std::ranges::find(format_rows, gl_internal_format,
                                        [](const FormatRow& entry) { return entry.info.gl_internal_format; });
  if (found == format_rows.end()) return std::nullopt;
  return static_cast<Format>(found - format_rows.begin());
}

}  // namespace detail
}  // namespace glferry
