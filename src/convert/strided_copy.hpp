#pragma once

#include "convert/recipe.hpp"

namespace glferry::detail {

/// Plans the copy between two arrays of one shape, and calls `run` with each job of it.
void plan_strided_copy(const ArrayView& source, const ArrayView& target, void (*run)(const Recipe&, const void*),
                       const void* context);

template <class Run>
void plan_strided_copy(const ArrayView& source, const ArrayView& target, const Run& run) {
  plan_strided_copy(
      source, target, [](const Recipe& recipe, const void* context) { (*static_cast<const Run*>(context))(recipe); },
      &run);
}

}  // namespace glferry::detail
