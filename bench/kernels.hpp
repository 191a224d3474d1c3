#pragma once

#include <cuda_runtime_api.h>

#include <glferry/span.hpp>

#include "support/pattern.hpp"

// What CUDA does in a frame, the same for glferry and its baselines.
namespace glferry::bench {

using test::Word;

inline constexpr int image_width = 3840;
inline constexpr int image_height = 2160;

inline constexpr std::size_t most_buffers = 12;

/// One launch for all. Buffer `i` gets the pattern of `seed + i`; `count` is a multiple of four.
void write_words(Span<Word* const> buffers, std::size_t count, Word seed, cudaStream_t stream);
void write_words(Word* words, std::size_t count, Word seed, cudaStream_t stream);
/// The same, in a kernel that lasts 100 microseconds.
void simulate_step(Word* words, std::size_t count, Word seed, cudaStream_t stream);

/// Each RGBA32F texel holds the four bytes of a pattern word.
void write_image(cudaSurfaceObject_t surface, Word seed, cudaStream_t stream);
void write_image(float4* texels, Word seed, cudaStream_t stream);

}  // namespace glferry::bench
