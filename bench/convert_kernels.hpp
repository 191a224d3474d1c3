#pragma once

#include <glferry/extent.hpp>

#include "kernels.hpp"

// The conversion cases' data and checks, and the kernels that their baselines would write.
namespace glferry::bench {

/// Each plane gets one byte of the pattern, over 255. Its rows run from the top down.
void write_planes(float* planes, Extent extent, Word seed, cudaStream_t stream);
void planes_to_flipped_rgba(const float* planes, uchar4* texels, Extent extent, cudaStream_t stream);

/// Red, green, blue and depth, each a plane.
void render_to_planes(const uchar4* colour, const float* depth, float* planes, Extent extent, cudaStream_t stream);
/// Sets `*wrong` unless the planes hold the pattern's four bytes: everywhere, or at a frame's 256 places.
void check_planes(const float* planes, Extent extent, Word seed, bool everywhere, Word* wrong, cudaStream_t stream);

/// Bytes that are ordinary numbers in every type.
void write_plausible_numbers(Word* words, std::size_t count, cudaStream_t stream);

}  // namespace glferry::bench
