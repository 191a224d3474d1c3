#pragma once

#include <glferry/image_view.hpp>
#include <glferry/span.hpp>

#include "pattern.hpp"

// Ordinary CUDA kernels, in a source file apart from the scopes that they run in.
namespace glferry::test {

void launch_with_too_many_threads(Span<Word> words);
void launch_faulting_kernel(Stream stream);

/// With CUDA's own texel type, through the surface object.
void paint_with_surface(unsigned long long surface, Extent extent, Stream stream);
/// `out[0]` gets the red of the centre of a mip level, times 255.
void sample_with_texture_object(unsigned long long texture, float level, Span<Word> out);

}  // namespace glferry::test
