#pragma once

#include <glferry/detail/sampling.hpp>

#include "convert/array_io.hpp"

// Moves a quad's bits from and to a texture.
namespace glferry::detail {

/// Between the `index`th chunk of `packed` and the image, where `x` counts such chunks.
template <bool Stores, class Chunk, class Words>
GLFERRY_INLINE void move_chunk(const Surface& image, int x, int y, int z, Words& packed, int index) {
  if constexpr (Stores) {
    store_texel(image.level, image.shape, x, y, z, packed.template chunk<Chunk>(index));
  } else {
    packed.set_chunk(index, load_texel<Chunk>(image.level, image.shape, x, y, z));
  }
}

template <bool Stores, int Bytes, int Channels, class Bits>
GLFERRY_INLINE void move_texels(const Surface& image, Spot spot, int step, Quad<Bits>& quad) {
  constexpr int texel_bytes = Bytes * Channels;
  const int x = image.corner.x + static_cast<int>(spot.x);
  const int y = image.corner.y + (static_cast<int>(spot.y) * image.y_step);
  const int z = image.corner.z + static_cast<int>(spot.z);
  through_packed<Stores, Bytes, Channels, false>(quad, [&](auto& packed) {
    // A surface access costs the same whatever its width, and PTX's are of raw bytes.
    if (texel_bytes < 16 && image.takes_quads && spot.count == 4) {
      using Wide = ChunkOf<4 * texel_bytes>;
      constexpr int texels = sizeof(Wide) / texel_bytes;
      GLFERRY_EACH(part, 4 / texels) move_chunk<Stores, Wide>(image, (x / texels) + part, y, z, packed, part);
      return;
    }
    GLFERRY_EACH(pixel, 4) {
      if (pixel < spot.count) move_chunk<Stores, ChunkOf<texel_bytes>>(image, x + (pixel * step), y, z, packed, pixel);
    }
  });
}

/// From a half's bits to those of a float with no sign and `dropped` fewer bits of fraction.
GLFERRY_INLINE std::uint32_t shorten_half(std::uint32_t half, std::uint32_t dropped) {
  constexpr std::uint32_t infinity = 0x7c00;
  if ((half & 0x7fffU) > infinity) return 0x7fffU >> dropped;
  if (half > 0x7fffU) return 0;
  const std::uint32_t rounded = half + (1U << (dropped - 1));
  return (half < infinity && rounded >= infinity ? half : rounded) >> dropped;
}

// Outside this file a packed format has channels of 16 bits: integers, or halves.
template <class Bits>
GLFERRY_INLINE void pack_channels(Encoding encoding, Quad<Bits>& quad) {
  GLFERRY_EACH(pixel, 4) {
    std::uint32_t part[4];
    GLFERRY_EACH(channel, 4) part[channel] = static_cast<std::uint32_t>(quad.at[channel][pixel]) & 0xffffU;
    quad.at[0][pixel] =
        encoding == Encoding::rgb10_a2
            ? part[0] | (part[1] << 10U) | (part[2] << 20U) | (part[3] << 30U)
            : shorten_half(part[0], 4) | (shorten_half(part[1], 4) << 11U) | (shorten_half(part[2], 5) << 22U);
  }
}

template <class Bits>
GLFERRY_INLINE void unpack_channels(Encoding encoding, Quad<Bits>& quad) {
  GLFERRY_EACH(pixel, 4) {
    const Vec4<std::uint32_t> parts = packed_channels(static_cast<std::uint32_t>(quad.at[0][pixel]), encoding);
    quad.at[0][pixel] = parts.x;
    quad.at[1][pixel] = parts.y;
    quad.at[2][pixel] = parts.z;
    quad.at[3][pixel] = parts.w;
  }
}

template <bool Stores, class Bits>
GLFERRY_INLINE void move_image(const Surface& image, Spot spot, int step, Quad<Bits>& quad) {
  if (Stores && is_packed(image.encoding)) pack_channels(image.encoding, quad);
  with_constant<1, 4, 2>(image.scalar_bytes, [&](auto bytes) {
    with_constant<4, 1, 2>(image.scalars, [&](auto channels) {
      move_texels<Stores, decltype(bytes)::value, decltype(channels)::value>(image, spot, step, quad);
    });
  });
  if (!Stores && is_packed(image.encoding)) unpack_channels(image.encoding, quad);
}

}  // namespace glferry::detail
