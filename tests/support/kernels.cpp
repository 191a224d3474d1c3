#include "kernels.hpp"

#include <glferry/for_each.hpp>

#include "gpu_clock.hpp"

namespace glferry::test {

void fill(Span<Word> words, Word seed) {
  for_each(words, [=] GLFERRY_HOST_DEVICE(std::size_t index) { words[index] = pattern(index, seed); });
}

void fill(ImageView<Word> image, Word seed) {
  for_each(image, [=] GLFERRY_HOST_DEVICE(int x, int y) { image.store(x, y, pattern((y * image.width()) + x, seed)); });
}

void add(Span<Word> words, Word amount) {
  for_each(words, [=] GLFERRY_HOST_DEVICE(std::size_t index) { words[index] += amount; });
}

void copy(Span<const Word> source, Span<Word> target) {
  for_each(source, [=] GLFERRY_HOST_DEVICE(std::size_t index) { target[index] = source[index]; });
}

void copy(ImageView<const Word> source, Span<Word> target) {
  for_each(source, [=] GLFERRY_HOST_DEVICE(int x, int y) { target[(y * source.width()) + x] = source.load(x, y); });
}

void flag_wrong(Span<const Word> words, Word seed, Span<Word> flag) {
  for_each(words, [=] GLFERRY_HOST_DEVICE(std::size_t index) {
    if (words[index] != pattern(index, seed)) flag[0] = seed + 1;
  });
}

void dawdle(Queue queue, int microseconds) {
  for_each(queue, 1, [=] GLFERRY_HOST_DEVICE(std::size_t /*index*/) {
    static_cast<void>(microseconds);
#ifdef __CUDA_ARCH__
    spin_for_microseconds(microseconds);
#endif
  });
}

void poke(Span<Word> words, std::ptrdiff_t index) {
  for_each(words.queue(), 1, [=] GLFERRY_HOST_DEVICE(std::size_t /*index*/) { words.data()[index] = 1; });
}

void store_at(Span<Word> words, std::size_t index) {
  for_each(words.queue(), 1, [=] GLFERRY_HOST_DEVICE(std::size_t /*index*/) { words[index] = 1; });
}

void store_at(ImageView<Word> image, int x, int y) {
  for_each(image.queue(), 1, [=] GLFERRY_HOST_DEVICE(std::size_t /*index*/) { image.store(x, y, 0, 1); });
}

}  // namespace glferry::test
