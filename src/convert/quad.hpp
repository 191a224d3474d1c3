#pragma once

#include "convert/job.hpp"

#ifdef __CUDACC__
#define GLFERRY_INLINE __device__ __forceinline__
#define GLFERRY_UNROLL _Pragma("unroll")
#else
#define GLFERRY_INLINE [[gnu::always_inline]] inline
#define GLFERRY_UNROLL
#endif

/// A loop that is always unrolled, so that the arrays it indexes stay in registers.
#define GLFERRY_EACH(index, count) GLFERRY_UNROLL for (int index = 0; (index) < (count); ++(index))

// Four pixels of up to four channels, and their form in memory.
namespace glferry::detail {

template <class T>
struct Quad {
  T at[4][4];  ///< By channel, and then by pixel.
};

/// A value's bits, in the low end of a word as wide as the job's arithmetic.
template <class Value>
using BitsOf = std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>;

/// Where a quad is in its job. Only its first `count` pixels exist.
struct Spot {
  std::int64_t x;
  std::int64_t y;
  std::int64_t z;
  int count;
};

/// Elements of `Bytes` each, packed into 32-bit words as they are in memory.
template <int Bytes, int Count>
struct Packed {
  std::uint32_t words[((Bytes * Count) + 3) / 4] = {};

  template <class Bits>
  [[nodiscard]] GLFERRY_INLINE Bits get(int index) const {
    if constexpr (Bytes == 8) {
      return static_cast<Bits>(words[index + index] | (std::uint64_t{words[index + index + 1]} << 32U));
    } else {
      return (words[index * Bytes / 4] >> (8 * (index * Bytes % 4))) & (~0U >> (32 - 8 * Bytes));
    }
  }

  template <class Bits>
  GLFERRY_INLINE void set(int index, Bits bits) {
    if constexpr (Bytes == 8) {
      words[index + index] = static_cast<std::uint32_t>(bits);
      words[index + index + 1] = static_cast<std::uint32_t>(std::uint64_t{bits} >> 32U);
    } else {
      words[index * Bytes / 4] |= (static_cast<std::uint32_t>(bits) & (~0U >> (32 - 8 * Bytes)))
                                  << (8 * (index * Bytes % 4));
    }
  }

  /// The `index`th run of bytes that is as long as `Chunk`.
  template <class Chunk>
  [[nodiscard]] GLFERRY_INLINE Chunk chunk(int index) const {
    constexpr int first_word_step = sizeof(Chunk) / 4;
    const std::uint32_t* from = words + static_cast<std::ptrdiff_t>(index * first_word_step);
    if constexpr (sizeof(Chunk) == 16)
      return {from[0], from[1], from[2], from[3]};
    else if constexpr (sizeof(Chunk) == 8)
      return {from[0], from[1]};
    else
      return static_cast<Chunk>(words[index * sizeof(Chunk) / 4] >> (8 * (index * sizeof(Chunk) % 4)));
  }

  template <class Chunk>
  GLFERRY_INLINE void set_chunk(int index, Chunk value) {
    if constexpr (sizeof(Chunk) <= 4) {
      words[index * sizeof(Chunk) / 4] |= std::uint32_t{value} << (8 * (index * sizeof(Chunk) % 4));
    } else {
      std::uint32_t* to = words + (index * sizeof(Chunk) / 4);
      to[0] = value.x;
      to[1] = value.y;
      if constexpr (sizeof(Chunk) == 16) {
        to[2] = value.z;
        to[3] = value.w;
      }
    }
  }
};

/// The type that moves `Bytes` at once, or as many as one instruction can.
template <int Bytes>
using ChunkOf = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t,
                                          std::conditional_t<Bytes == 8, Vec2<std::uint32_t>, Vec4<std::uint32_t>>>>>;

/// Calls `visit` with `value` as a type. The last candidate stands for any other.
template <int First, int... Rest, class Visit>
GLFERRY_INLINE void with_constant(int value, const Visit& visit) {
  if constexpr (sizeof...(Rest) > 0) {
    if (value != First) {
      with_constant<Rest...>(value, visit);
      return;
    }
  }
  visit(std::integral_constant<int, First>{});
}

}  // namespace glferry::detail
