#pragma once

#include "convert/recipe.hpp"
#include "core/scratch.hpp"

namespace glferry::detail {

/// Runs a recipe whose job has its addresses, in order on `stream`.
void run(const Recipe& recipe, ComputeDevice& device, Scratch& scratch, NativeStream stream);

void run_on_cpu(Recipe recipe);
void run_on_cuda(Recipe recipe, ComputeDevice& device, Scratch& scratch, NativeStream stream);

/// The widest accesses that an array allows, when a thread's pixels are `pixel_step` apart.
[[nodiscard]] Packing packing_of(const Strided& array, int pixel_step);

}  // namespace glferry::detail
