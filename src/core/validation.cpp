#include "core/validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <glferry/for_each.hpp>
#include <limits>

#include "support/failure.hpp"
#include "support/layout.hpp"

namespace glferry::detail {
namespace {

/// Half of what GL's sizes can hold, which leaves room to round up.
constexpr std::size_t most_bytes = std::numeric_limits<GLsizeiptr>::max() / 2;

void validate_buffer(const ObjectSpec& spec) {
  if (spec.element.size == 0)
    throw Failure(ErrorCode::invalid_argument, "Its elements have no size.", "Use ElementType::of<T>().");
  if (spec.count > most_bytes / spec.element.size) {
    throw Failure(ErrorCode::too_large,
                  fmt::format("{} elements of {} bytes overflow a buffer's size.", spec.count, spec.element.size),
                  "Check the count: a negative number becomes a huge one.");
  }
}

void validate_shape(const TextureSpec& spec) {
  const auto refuse = [](const std::string& cause, const char* fix) {
    throw Failure(ErrorCode::invalid_argument, cause, fix);
  };
  const std::string size = describe(Extent{spec.width, spec.height, spec.depth});
  if (static_cast<int>(spec.format) >= format_count || spec.shape > Shape::cube) {
    refuse("Its format or shape is not one that glferry names.",
           "Use the names in glferry::Format and glferry::Shape.");
  }
  if (std::min({spec.width, spec.height, spec.depth}) < 1) {
    refuse(fmt::format("Its size is {}.", size), "Give every side at least one texel.");
  }
  if (spec.shape == Shape::plane && spec.depth != 1) {
    refuse(fmt::format("A plane cannot be {}.", size), "Use TextureSpec::array or TextureSpec::volume.");
  }
  if (spec.shape == Shape::cube && (spec.width != spec.height || spec.depth != 6)) {
    refuse(fmt::format("A cube has six square faces, and cannot be {}.", size), "Use TextureSpec::cube.");
  }
  if (spec.shape == Shape::volume && spec.format == Format::depth32f) {
    refuse("GL has no 3D depth textures.", "Use an array, or Format::r32f.");
  }
}

void validate_limits(const TextureSpec& spec, const GlFacts& limits) {
  const auto limit = [](int size, int most, const char* name) {
    if (size <= most) return;
    throw Failure(ErrorCode::too_large, fmt::format("It needs a size of {}, and {} is {}.", size, name, most),
                  "Make it smaller, or split it into several textures.");
  };
  const int side = std::max(spec.width, spec.height);
  if (spec.shape == Shape::volume) limit(std::max(side, spec.depth), limits.max_volume_side, "GL_MAX_3D_TEXTURE_SIZE");
  if (spec.shape == Shape::cube) limit(side, limits.max_cube_side, "GL_MAX_CUBE_MAP_TEXTURE_SIZE");
  if (spec.shape == Shape::array) limit(spec.depth, limits.max_layers, "GL_MAX_ARRAY_TEXTURE_LAYERS");
  limit(side, limits.max_side, "GL_MAX_TEXTURE_SIZE");
}

std::string describe_texel(Scalar scalar, int scalars) {
  // In the order of `Scalar`.
  constexpr std::array names{"uint8_t",  "int8_t",  "uint16_t",      "int16_t",
                             "uint32_t", "int32_t", "glferry::Half", "float"};
  const char* name = names.at(static_cast<std::size_t>(scalar));
  return scalars == 1 ? name : fmt::format("glferry::Vec{}<{}>", scalars, name);
}

bool fits(const ObjectSpec& spec, const ViewType& view) {
  if (spec.is_texture != view.is_texture) return false;
  if (!spec.is_texture)
    return same_type(spec.element, view.element) || same_type(view.element, ElementType::of<std::byte>());
  const FormatInfo& info = format_info(spec.texture.format);
  // CUDA has no vector of four halves, so its kernels hold them as bits.
  const bool as_bits = info.scalar == Scalar::f16 && view.scalar == Scalar::u16;
  return (info.scalar == view.scalar || as_bits) && info.scalars == view.scalars && spec.texture.shape == view.shape;
}

std::string fitting_view(const ObjectSpec& spec) {
  if (!spec.is_texture) return fmt::format("Span<{}>", describe(spec.element));
  const FormatInfo& info = format_info(spec.texture.format);
  return fmt::format("ImageView<{}, Shape::{}>, or CUDA's texel type with the same channels",
                     describe_texel(info.scalar, info.scalars), describe(spec.texture.shape));
}

}  // namespace

ObjectSpec validated(const ObjectSpec& spec, const GlFacts& limits) {
  if (!spec.is_texture) {
    validate_buffer(spec);
    return spec;
  }
  TextureSpec texture = spec.texture;
  validate_shape(texture);
  validate_limits(texture, limits);
  const int full_chain = full_level_count(texture);
  if (texture.levels == all_levels) texture.levels = full_chain;
  if (texture.levels < 1 || texture.levels > full_chain) {
    throw Failure(ErrorCode::invalid_argument,
                  fmt::format("It asks for {} mip levels, and its size allows 1 to {}.", texture.levels, full_chain),
                  "Ask for a number in that range, or for all_levels.");
  }
  return texture;
}

void check_view_type(const ObjectSpec& spec, const ViewType& view) {
  if (fits(spec, view)) return;
  const std::string asked = view.is_texture
                                ? fmt::format("ImageView<{}, Shape::{}>", describe(view.element), describe(view.shape))
                                : fmt::format("Span<{}>", describe(view.element));
  throw Failure(ErrorCode::type_mismatch, fmt::format("It is {}, and was asked for as {}.", describe(spec), asked),
                fmt::format("Use {}.", fitting_view(spec)));
}

void check_range(std::size_t first, std::size_t count, std::size_t size) {
  if (first <= size && count <= size - first) return;
  throw Failure(ErrorCode::invalid_argument,
                fmt::format("{} elements from index {} on do not fit its {}.", count, first, size),
                "Use a range that lies inside it.");
}

void check_level_exists(int level, int level_count) {
  if (level >= 0 && level < level_count) return;
  throw Failure(ErrorCode::invalid_argument,
                fmt::format("It has no mip level {}: its last is {}.", level, level_count - 1),
                "Use a level that it has, or create it with more.");
}

void check_not_null(const void* data, std::size_t bytes) {
  if (data != nullptr || bytes == 0) return;
  throw Failure(ErrorCode::invalid_argument, fmt::format("The pointer to {} bytes is null.", bytes),
                "Check the allocation that made it.");
}

void check_level(int level, int level_count, const Site& site) {
  reporting({"level", site}, [] { return "an image view"; }, [&] { check_level_exists(level, level_count); });
}

void check_queue(Queue queue, bool can_launch, const Site& site) {
  reporting(
      {"for_each", site}, [] { return "a loop"; },
      [&] {
        if (!queue.known) {
          throw Failure(ErrorCode::invalid_argument,
                        "Its span is not from a scope or frame, so its device and stream are unknown.",
                        "Call for_each(ferry.queue(stream), count, function).");
        }
        if (queue.device == Device::cuda && !can_launch) {
          throw Failure(ErrorCode::unsupported, "The device is CUDA, and this file was not compiled as CUDA.",
                        "Compile it with nvcc, or ask for DeviceChoice::cpu.");
        }
      });
}

}  // namespace glferry::detail
