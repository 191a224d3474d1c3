#pragma once

#include <cstddef>
#include <cstdint>
#include <glferry/config.hpp>
#include <vector>

namespace glferry::test {

using Word = std::uint32_t;
using Words = std::vector<Word>;

/// Depends on position and seed, so that stale, shifted and mixed-up contents all show.
GLFERRY_HOST_DEVICE constexpr Word pattern(std::size_t index, Word seed) {
  const Word mixed = (static_cast<Word>(index) * 2654435761U) ^ ((seed + 1) * 2246822519U);
  return mixed ^ (mixed >> 15U);
}

inline constexpr const char* pattern_glsl = R"(
uint pattern(uint index, uint seed) {
  uint mixed = (index * 2654435761u) ^ ((seed + 1u) * 2246822519u);
  return mixed ^ (mixed >> 15);
})";

inline Words pattern_words(std::size_t count, Word seed) {
  Words words(count);
  for (std::size_t index = 0; index < count; ++index) words[index] = pattern(index, seed);
  return words;
}

}  // namespace glferry::test
