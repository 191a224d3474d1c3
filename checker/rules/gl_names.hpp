#pragma once

#include "events/event.hpp"

namespace glferry::check {

struct GlFormat {
  std::uint32_t value;
  std::string_view name;
  std::string_view flaw;  ///< Why CUDA cannot share it. Empty if it can.
};

/// Null for a rare one.
[[nodiscard]] const GlFormat* find_format(std::uint32_t value);
[[nodiscard]] std::string format_name(std::uint32_t value);
[[nodiscard]] std::string target_name(std::uint32_t value);

/// Such as `buffer "positions" (GL name 3, 4096 bytes)`. Empty for no object.
[[nodiscard]] std::string describe(const GlObject& object);

}  // namespace glferry::check
