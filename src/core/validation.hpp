#pragma once

#include <glferry/detail/raw_view.hpp>

#include "platform/gl.hpp"

// Every check of a size or type that a program gives. Each throws a `Failure`.
namespace glferry::detail {

/// The same description, with `all_levels` resolved.
[[nodiscard]] ObjectSpec validated(const ObjectSpec& spec, const GlFacts& limits);

void check_view_type(const ObjectSpec& spec, const ViewType& view);
void check_range(std::size_t first, std::size_t count, std::size_t size);
void check_level_exists(int level, int level_count);
void check_not_null(const void* data, std::size_t bytes);

}  // namespace glferry::detail
