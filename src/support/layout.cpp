#include "support/layout.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace glferry::detail {

int full_level_count(const TextureSpec& spec) {
  const int longest = std::max({spec.width, spec.height, spec.shape == Shape::volume ? spec.depth : 1});
  return static_cast<int>(std::bit_width(static_cast<unsigned>(longest)));
}

std::size_t level_bytes(const TextureSpec& spec, int level) {
  return spec.extent(level).count() * format_info(spec.format).texel_bytes;
}

std::size_t level_offset(const TextureSpec& spec, int level) {
  std::size_t offset = 0;
  for (int earlier = 0; earlier < level; ++earlier) offset += level_bytes(spec, earlier);
  return offset;
}

std::size_t total_bytes(const ObjectSpec& spec) {
  return spec.is_texture ? level_offset(spec.texture, spec.texture.levels) : spec.count * spec.element.size;
}

bool same_type(ElementType a, ElementType b) {
  return a.size == b.size && (a.name == nullptr || b.name == nullptr || std::strcmp(a.name, b.name) == 0);
}

bool same_kind(const ObjectSpec& a, const ObjectSpec& b) {
  if (a.is_texture != b.is_texture) return false;
  return a.is_texture ? a.texture.format == b.texture.format && a.texture.shape == b.texture.shape
                      : same_type(a.element, b.element);
}

bool same_size(const ObjectSpec& a, const ObjectSpec& b) {
  return a.is_texture ? a.texture.extent() == b.texture.extent() && a.texture.levels == b.texture.levels
                      : a.count == b.count;
}

std::string describe(ElementType type) {
  if (type.name == nullptr) return fmt::format("a type of {} bytes", type.size);
  const std::unique_ptr<char, void (*)(void*)> readable(abi::__cxa_demangle(type.name, nullptr, nullptr, nullptr),
                                                        std::free);
  return readable ? readable.get() : type.name;
}

std::string describe(Extent extent) {
  return extent.depth == 1 ? fmt::format("{} x {}", extent.width, extent.height)
                           : fmt::format("{} x {} x {}", extent.width, extent.height, extent.depth);
}

std::string_view describe(Shape shape) {
  switch (shape) {
    case Shape::plane: return "plane";
    case Shape::array: return "array";
    case Shape::volume: return "volume";
    case Shape::cube: return "cube";
  }
  return "unknown shape";
}

std::string describe(const ObjectSpec& spec) {
  if (!spec.is_texture) return fmt::format("a buffer of {} x {}", spec.count, describe(spec.element));
  const TextureSpec& texture = spec.texture;
  return fmt::format("a {} {} {} texture{}", describe(texture.extent()), format_info(texture.format).name,
                     describe(texture.shape), texture.levels > 1 ? fmt::format(" with {} levels", texture.levels) : "");
}

std::string describe_labelled(std::string_view noun, std::string_view label) {
  return label.empty() ? fmt::format("an unlabelled {}", noun) : fmt::format("{} \"{}\"", noun, label);
}

}  // namespace glferry::detail
