#pragma once

#include "convert/job.hpp"

namespace glferry::detail {

using ColourMapTerms = double[3][colour_map_terms];

/// `none` gives grey.
[[nodiscard]] const ColourMapTerms& terms_of(ColourMap map) noexcept;

}  // namespace glferry::detail
