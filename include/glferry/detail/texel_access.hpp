#pragma once

#include <glferry/detail/raw_view.hpp>
#include <glferry/half.hpp>

// Unchecked loads and stores of whole texels: surfaces on CUDA, packed memory on the CPU.
namespace glferry::detail {

#ifdef __CUDA_ARCH__

template <std::size_t Bytes>
using SurfaceWord = std::conditional_t<
    Bytes == 1, unsigned char,
    std::conditional_t<Bytes == 2, unsigned short,
                       std::conditional_t<Bytes == 4, unsigned int, std::conditional_t<Bytes == 8, uint2, uint4>>>>;

template <class Texel, Shape S>
__device__ Texel load_texel(const ImageLevel& level, int x, int y, int z) {
  using Word = SurfaceWord<sizeof(Texel)>;
  const int byte = x * static_cast<int>(sizeof(Texel));
  if constexpr (S == Shape::plane) {
    return same_bits<Texel>(surf2Dread<Word>(level.surface, byte, y));
  } else if constexpr (S == Shape::array) {
    return same_bits<Texel>(surf2DLayeredread<Word>(level.surface, byte, y, z));
  } else if constexpr (S == Shape::volume) {
    return same_bits<Texel>(surf3Dread<Word>(level.surface, byte, y, z));
  } else {
    return same_bits<Texel>(surfCubemapread<Word>(level.surface, byte, y, z));
  }
}

template <class Texel, Shape S>
__device__ void store_texel(const ImageLevel& level, int x, int y, int z, const Texel& texel) {
  const auto word = same_bits<SurfaceWord<sizeof(Texel)>>(texel);
  const int byte = x * static_cast<int>(sizeof(Texel));
  if constexpr (S == Shape::plane) {
    surf2Dwrite(word, level.surface, byte, y);
  } else if constexpr (S == Shape::array) {
    surf2DLayeredwrite(word, level.surface, byte, y, z);
  } else if constexpr (S == Shape::volume) {
    surf3Dwrite(word, level.surface, byte, y, z);
  } else {
    surfCubemapwrite(word, level.surface, byte, y, z);
  }
}

#else

template <class Texel>
GLFERRY_HOST_DEVICE Texel* host_texel(const ImageLevel& level, int x, int y, int z) {
  const std::ptrdiff_t row = (std::ptrdiff_t{z} * level.extent.height) + y;
  return static_cast<Texel*>(level.host_texels) + (row * level.extent.width) + x;
}

template <class Texel, Shape S>
GLFERRY_HOST_DEVICE Texel load_texel(const ImageLevel& level, int x, int y, int z) {
  return *host_texel<Texel>(level, x, y, z);
}

template <class Texel, Shape S>
GLFERRY_HOST_DEVICE void store_texel(const ImageLevel& level, int x, int y, int z, const Texel& texel) {
  *host_texel<Texel>(level, x, y, z) = texel;
}

#endif

// For code that learns the shape at run time.
template <class Texel>
GLFERRY_HOST_DEVICE Texel load_texel(const ImageLevel& level, Shape shape, int x, int y, int z) {
  if (shape == Shape::plane) return load_texel<Texel, Shape::plane>(level, x, y, z);
  if (shape == Shape::array) return load_texel<Texel, Shape::array>(level, x, y, z);
  if (shape == Shape::volume) return load_texel<Texel, Shape::volume>(level, x, y, z);
  return load_texel<Texel, Shape::cube>(level, x, y, z);
}

template <class Texel>
GLFERRY_HOST_DEVICE void store_texel(const ImageLevel& level, Shape shape, int x, int y, int z, const Texel& texel) {
  if (shape == Shape::plane) return store_texel<Texel, Shape::plane>(level, x, y, z, texel);
  if (shape == Shape::array) return store_texel<Texel, Shape::array>(level, x, y, z, texel);
  if (shape == Shape::volume) return store_texel<Texel, Shape::volume>(level, x, y, z, texel);
  return store_texel<Texel, Shape::cube>(level, x, y, z, texel);
}

}  // namespace glferry::detail
