#pragma once

#include <glferry/format.hpp>
#include <optional>

namespace glferry::detail {

/// How GL reads and writes a format's texels in memory, unconverted.
struct PixelType {
  unsigned int format;
  unsigned int type;
};

[[nodiscard]] PixelType pixel_type(Format format);
[[nodiscard]] int vulkan_format(Format format);
[[nodiscard]] std::optional<Format> format_of(unsigned int gl_internal_format);

}  // namespace glferry::detail
