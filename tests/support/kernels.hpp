#pragma once

#include <glferry/scope.hpp>

#include "pattern.hpp"

// The tests' work on the compute device. Each runs on the stream of its views' scope or frame.
namespace glferry::test {

void fill(Span<Word> words, Word seed);
void fill(ImageView<Word> image, Word seed);
void add(Span<Word> words, Word amount);
void copy(Span<const Word> source, Span<Word> target);
void copy(ImageView<const Word> source, Span<Word> target);
/// Sets `flag[0]` to `seed + 1` if a word is not the pattern's.
void flag_wrong(Span<const Word> words, Word seed, Span<Word> flag);
/// Keeps the stream busy, so that work which is not ordered behind it runs first.
void dawdle(Queue queue, int microseconds);

/// Through the raw pointer, past any check.
void poke(Span<Word> words, std::ptrdiff_t index);
void store_at(Span<Word> words, std::size_t index);
void store_at(ImageView<Word> image, int x, int y);

enum class TexelJob : unsigned char { store, load, sample };

/// On one level, through the view that fits the texture. `data` has packed texels, or for `sample`
/// Float4 coordinates that become the results.
void run_on_texture(const Scope& scope, const Texture& texture, int level, TexelJob job, Span<std::byte> data);

}  // namespace glferry::test
