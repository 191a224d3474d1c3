#pragma once

#include <glferry/texel.hpp>

namespace glferry {

enum class ColourMap : unsigned char { none, grey, viridis, magma, inferno, turbo, coolwarm };

/// The map's sRGB-encoded colour for a value from 0 to 1, as conversions use it.
GLFERRY_API Float4 colour_of(ColourMap map, double value) noexcept;

}  // namespace glferry
