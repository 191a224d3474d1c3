#include "rules/gl_names.hpp"

#include <GL/gl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace glferry::check {
namespace {

constexpr std::string_view three = "has three channels";
constexpr std::string_view depth = "holds depth or stencil";
constexpr std::string_view packed = "is packed";
constexpr std::string_view signed_normalized = "is signed and normalised";

// clang-format off
#define FORMAT(name, flaw) GlFormat{GL_##name, "GL_" #name, flaw}
#define SIZES(base, flaw) \
  FORMAT(base##8, flaw), FORMAT(base##16, flaw), FORMAT(base##16F, flaw), FORMAT(base##32F, flaw), \
  FORMAT(base##8UI, flaw), FORMAT(base##16UI, flaw), FORMAT(base##32UI, flaw), FORMAT(base##8I, flaw), \
  FORMAT(base##16I, flaw), FORMAT(base##32I, flaw), \
  FORMAT(base##8_SNORM, signed_normalized), FORMAT(base##16_SNORM, signed_normalized)
constexpr auto formats = std::to_array<GlFormat>({
    SIZES(R, ""), SIZES(RG, ""), SIZES(RGB, three), SIZES(RGBA, ""),
    FORMAT(RED, ""), FORMAT(RG, ""), FORMAT(RGB, three), FORMAT(RGBA, ""), FORMAT(SRGB8_ALPHA8, ""),
    FORMAT(SRGB, three), FORMAT(SRGB8, three),
    FORMAT(DEPTH_COMPONENT, depth), FORMAT(DEPTH_COMPONENT16, depth), FORMAT(DEPTH_COMPONENT24, depth),
    FORMAT(DEPTH_COMPONENT32, depth), FORMAT(DEPTH_COMPONENT32F, depth), FORMAT(DEPTH_STENCIL, depth),
    FORMAT(DEPTH24_STENCIL8, depth), FORMAT(DEPTH32F_STENCIL8, depth), FORMAT(STENCIL_INDEX8, depth),
    FORMAT(RGB10_A2, packed), FORMAT(RGB10_A2UI, packed), FORMAT(R11F_G11F_B10F, packed), FORMAT(RGB9_E5, packed),
    FORMAT(RGB565, packed), FORMAT(RGB5_A1, packed), FORMAT(RGBA4, packed), FORMAT(RGB10, packed)});
constexpr auto targets = std::to_array<GlFormat>({
    FORMAT(TEXTURE_1D, ""), FORMAT(TEXTURE_2D, ""), FORMAT(TEXTURE_3D, ""), FORMAT(TEXTURE_RECTANGLE, ""),
    FORMAT(TEXTURE_CUBE_MAP, ""), FORMAT(TEXTURE_1D_ARRAY, ""), FORMAT(TEXTURE_2D_ARRAY, ""),
    FORMAT(TEXTURE_CUBE_MAP_ARRAY, ""), FORMAT(TEXTURE_BUFFER, ""), FORMAT(TEXTURE_2D_MULTISAMPLE, ""),
    FORMAT(TEXTURE_2D_MULTISAMPLE_ARRAY, "")});
// clang-format on

std::string name_among(const auto& table, std::uint32_t value) {
  const auto* found = std::ranges::find(table, value, &GlFormat::value);
  return found != table.end() ? std::string(found->name) : fmt::format("{:#x}", value);
}

std::string describe_size(const GlObject& object) {
  if (object.presence == Presence::empty) return ", no storage";
  if (object.presence != Presence::complete) return "";
  if (object.kind == ObjectKind::buffer) return fmt::format(", {} bytes", object.bytes);
  return fmt::format(", {} x {}{} {}", object.width, object.height,
                     object.depth > 1 ? fmt::format(" x {}", object.depth) : "", format_name(object.format));
}

}  // namespace

const GlFormat* find_format(std::uint32_t value) {
  const auto* found = std::ranges::find(formats, value, &GlFormat::value);
  return found != formats.end() ? found : nullptr;
}

std::string format_name(std::uint32_t value) { return name_among(formats, value); }
std::string target_name(std::uint32_t value) { return name_among(targets, value); }

std::string describe(const GlObject& object) {
  if (object.kind == ObjectKind::foreign) return "";
  return fmt::format("{}{} (GL name {}{})", name_of(object.kind),
                     object.label.empty() ? "" : " \"" + object.label + '"', object.name, describe_size(object));
}

}  // namespace glferry::check
