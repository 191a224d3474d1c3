#pragma once

#include <cstddef>
#include <glferry/spec.hpp>
#include <string>
#include <string_view>

// Sizes and names that follow from a description. In host memory a texture is its levels, packed,
// one after another.
namespace glferry::detail {

inline constexpr std::size_t buffer_alignment = 256;

constexpr std::size_t round_up(std::size_t value, std::size_t step) { return (value + step - 1) / step * step; }

[[nodiscard]] int full_level_count(const TextureSpec& spec);
[[nodiscard]] std::size_t level_bytes(const TextureSpec& spec, int level);
[[nodiscard]] std::size_t level_offset(const TextureSpec& spec, int level);
[[nodiscard]] std::size_t total_bytes(const ObjectSpec& spec);

[[nodiscard]] bool same_type(ElementType a, ElementType b);
/// Alike in all but size.
[[nodiscard]] bool same_kind(const ObjectSpec& a, const ObjectSpec& b);
[[nodiscard]] bool same_size(const ObjectSpec& a, const ObjectSpec& b);

[[nodiscard]] std::string describe(ElementType type);
[[nodiscard]] std::string describe(Extent extent);
[[nodiscard]] std::string_view describe(Shape shape);
[[nodiscard]] std::string describe(const ObjectSpec& spec);

/// `buffer "points"`, or `an unlabelled buffer`.
[[nodiscard]] std::string describe_labelled(std::string_view noun, std::string_view label);

}  // namespace glferry::detail
