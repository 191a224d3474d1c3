#pragma once

#include <cstring>

#include "convert/quad.hpp"

// Moves a quad's bits from and to a strided array.
namespace glferry::detail {

/// Between memory and the `index`th run of `Bytes` in `packed`. The address is aligned to that, or to 16.
template <bool Stores, int Bytes, class Words>
GLFERRY_INLINE void move_run(std::byte* address, Words& packed, int index) {
  using Chunk = ChunkOf<Bytes>;
  constexpr int chunks = Bytes / sizeof(Chunk);
  GLFERRY_EACH(part, chunks) {
    void* const where = address + (part * sizeof(Chunk));
    Chunk value = packed.template chunk<Chunk>((index * chunks) + part);
#ifdef __CUDA_ARCH__
    Stores ? *static_cast<Chunk*>(where) = value : value = *static_cast<Chunk*>(where);
#else
    Stores ? std::memcpy(where, &value, sizeof value) : std::memcpy(&value, where, sizeof value);
#endif
    if constexpr (!Stores) packed.set_chunk((index * chunks) + part, value);
  }
}

/// Packs the quad if it is to be stored, calls `move`, and unpacks it if it was loaded.
template <bool Stores, int Bytes, int Channels, bool Planar, class Bits, class Move>
GLFERRY_INLINE void through_packed(Quad<Bits>& quad, const Move& move) {
  Packed<Bytes, 4 * Channels> packed;
  if constexpr (!Stores) move(packed);
  GLFERRY_EACH(channel, Channels) {
    GLFERRY_EACH(pixel, 4) {
      const int index = Planar ? (channel * 4) + pixel : (pixel * Channels) + channel;
      if constexpr (Stores) {
        packed.set(index, quad.at[channel][pixel]);
      } else {
        quad.at[channel][pixel] = packed.template get<Bits>(index);
      }
    }
  }
  if constexpr (Stores) move(packed);
}

template <bool Stores, int Bytes, int Channels, class Bits>
GLFERRY_INLINE void move_elements(const Strided& array, Spot spot, int step, Quad<Bits>& quad) {
  std::byte* const first = array.data + (spot.z * array.z) + (spot.y * array.y) + (spot.x * array.x);
  const std::int64_t next_pixel = step * array.x;
  if (spot.count == 4 && array.packing == Packing::planar) {
    through_packed<Stores, Bytes, Channels, true>(quad, [&](auto& packed) {
      GLFERRY_EACH(channel, Channels) move_run<Stores, 4 * Bytes>(first + (channel * array.channel), packed, channel);
    });
  } else if (Channels > 1 && spot.count == 4 && array.packing == Packing::interleaved) {
    constexpr int run = (Channels == 3 ? 4 : 4 * Channels) * Bytes;
    through_packed<Stores, Bytes, Channels, false>(quad, [&](auto& packed) {
      GLFERRY_EACH(part, 4 * Channels * Bytes / run)
      move_run<Stores, run>(first + static_cast<std::ptrdiff_t>(part * run), packed, part);
    });
  } else if (Channels % 2 == 0 && array.packing == Packing::whole_pixels) {
    through_packed<Stores, Bytes, Channels, false>(quad, [&](auto& packed) {
      GLFERRY_EACH(pixel, 4) {
        if (pixel < spot.count)
          move_run<Stores, (Channels % 2 == 0 ? Channels : 1) * Bytes>(first + (pixel * next_pixel), packed, pixel);
      }
    });
  } else {
    GLFERRY_EACH(pixel, 4) {
      if (pixel >= spot.count) continue;
      GLFERRY_EACH(channel, Channels) {
        Packed<Bytes, 1> one;
        if constexpr (Stores) one.set(0, quad.at[channel][pixel]);
        move_run<Stores, Bytes>(first + (pixel * next_pixel) + (channel * array.channel), one, 0);
        if constexpr (!Stores) quad.at[channel][pixel] = one.template get<Bits>(0);
      }
    }
  }
}

template <class Bits>
GLFERRY_INLINE void swap_red_and_blue(Quad<Bits>& quad) {
  GLFERRY_EACH(pixel, 4) {
    const Bits red = quad.at[0][pixel];
    quad.at[0][pixel] = quad.at[2][pixel];
    quad.at[2][pixel] = red;
  }
}

template <bool Stores, class Bits>
GLFERRY_INLINE void move_array(const Strided& array, Spot spot, int step, Quad<Bits>& quad) {
  if (Stores && array.bgr) swap_red_and_blue(quad);
  const auto of_size = [&](auto bytes) {
    with_constant<3, 1, 4, 2>(array.channels, [&](auto channels) {
      move_elements<Stores, decltype(bytes)::value, decltype(channels)::value>(array, spot, step, quad);
    });
  };
  if constexpr (sizeof(Bits) == 8) {
    with_constant<4, 8, 1, 2>(array.element_bytes, of_size);
  } else {
    with_constant<4, 1, 2>(array.element_bytes, of_size);
  }
  if (!Stores && array.bgr) swap_red_and_blue(quad);
}

}  // namespace glferry::detail
