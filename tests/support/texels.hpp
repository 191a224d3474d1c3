#pragma once

#include <glferry/context.hpp>
#include <random>
#include <vector>

#include "kernels.hpp"

namespace glferry::test {

using Bytes = std::vector<std::byte>;
using Random = std::mt19937;

[[nodiscard]] inline int between(Random& random, int low, int high) {
  return std::uniform_int_distribution(low, high)(random);
}

[[nodiscard]] std::vector<Format> all_formats();
/// Every shape that GL allows for the format, at random sizes and with a random number of levels.
[[nodiscard]] std::vector<TextureSpec> random_specs(Format format, Random& random);
[[nodiscard]] std::string describe(const TextureSpec& spec);

/// Values that GL promises to keep: no NaN, no subnormal, no second spelling of -1, depth from 0 to 1.
[[nodiscard]] Bytes random_texels(Format format, std::size_t count, Random& random);

/// Writes every level on the compute device, in one scope.
void store_levels(Context& ferry, Texture& texture, const std::vector<Bytes>& levels);
[[nodiscard]] Bytes load_level(Context& ferry, const Texture& texture, int level = 0);

/// Checks that each side reads what the other wrote, in every level.
void expect_both_directions(Context& ferry, Texture& texture, Random& random);

}  // namespace glferry::test
