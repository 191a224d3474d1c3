#pragma once

#include <cstddef>
#include <glferry/config.hpp>

namespace glferry {

/// A size in texels. `depth` counts slices, layers, or the six faces of a cube.
struct Extent {
  int width = 1;
  int height = 1;
  int depth = 1;

  [[nodiscard]] GLFERRY_HOST_DEVICE constexpr std::size_t count() const noexcept {
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(height) * static_cast<std::size_t>(depth);
  }

  friend constexpr bool operator==(Extent a, Extent b) noexcept {
    return a.width == b.width && a.height == b.height && a.depth == b.depth;
  }
  friend constexpr bool operator!=(Extent a, Extent b) noexcept { return !(a == b); }
};

}  // namespace glferry
