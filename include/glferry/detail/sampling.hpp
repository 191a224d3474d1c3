#pragma once

#include <cmath>
#include <glferry/detail/texel_access.hpp>
#include <glferry/texel.hpp>

// GL's rules for decoding and filtering, for the CPU device and for the formats that CUDA's
// texture units cannot filter.
namespace glferry::detail {

GLFERRY_HOST_DEVICE inline float srgb_to_linear(float value) {
  return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}

GLFERRY_HOST_DEVICE inline float half_bits_to_float(std::uint32_t bits) {
  return same_bits<Half>(static_cast<std::uint16_t>(bits));
}

template <class T>
GLFERRY_HOST_DEVICE float decode_channel(T stored, Encoding encoding) {
  if constexpr (std::is_same_v<T, float>) {
    return stored;
  } else if constexpr (!std::is_integral_v<T>) {
    return same_bits<Half>(stored);
  } else {
    if (encoding == Encoding::integer) return static_cast<float>(stored);
    if (encoding == Encoding::floating) return half_bits_to_float(static_cast<std::uint16_t>(stored));
    constexpr auto largest = static_cast<float>((1ULL << (8 * sizeof(T) - (std::is_signed_v<T> ? 1 : 0))) - 1);
    return fmaxf(static_cast<float>(stored) / largest, -1.0F);
  }
}

/// As integers, or as the bits of halves: the small floats are halves with no sign and a shorter fraction.
GLFERRY_HOST_DEVICE inline Vec4<std::uint32_t> packed_channels(std::uint32_t word, Encoding encoding) {
  if (encoding == Encoding::rgb10_a2) return {word & 1023U, (word >> 10U) & 1023U, (word >> 20U) & 1023U, word >> 30U};
  return {(word & 2047U) << 4U, ((word >> 11U) & 2047U) << 4U, (word >> 22U) << 5U, 0x3c00U};
}

GLFERRY_HOST_DEVICE inline Float4 decode_packed(std::uint32_t word, Encoding encoding) {
  const auto value = [encoding](std::uint32_t bits, float largest) {
    return encoding == Encoding::rgb10_a2 ? static_cast<float>(bits) / largest : half_bits_to_float(bits);
  };
  const Vec4<std::uint32_t> bits = packed_channels(word, encoding);
  return {value(bits.x, 1023), value(bits.y, 1023), value(bits.z, 1023), value(bits.w, 3)};
}

GLFERRY_HOST_DEVICE constexpr bool is_packed(Encoding encoding) {
  return encoding == Encoding::rgb10_a2 || encoding == Encoding::r11f_g11f_b10f;
}

/// Missing channels read as (0, 0, 0, 1).
template <class Texel>
GLFERRY_HOST_DEVICE Float4 decode(const Texel& texel, Encoding encoding) {
  constexpr int channels = TexelTraits<Texel>::count;
  if constexpr (channels == 1) {
    if constexpr (std::is_same_v<Texel, std::uint32_t>) {
      if (is_packed(encoding)) return decode_packed(texel, encoding);
    }
    return {decode_channel(same_bits<typename TexelTraits<Texel>::Component>(texel), encoding), 0, 0, 1};
  } else if constexpr (channels == 2) {
    return {decode_channel(texel.x, encoding), decode_channel(texel.y, encoding), 0, 1};
  } else {
    const Float4 value{decode_channel(texel.x, encoding), decode_channel(texel.y, encoding),
                       decode_channel(texel.z, encoding), decode_channel(texel.w, encoding)};
    if (encoding != Encoding::srgb) return value;
    return {srgb_to_linear(value.x), srgb_to_linear(value.y), srgb_to_linear(value.z), value.w};
  }
}

/// The two texels around a coordinate on one axis, clamped to the edge.
struct Taps {
  int low;
  int high;
  float weight;  ///< Of `high`.
};

GLFERRY_HOST_DEVICE inline int clamp_index(float index, int size) {
  return static_cast<int>(fminf(fmaxf(index, 0.0F), static_cast<float>(size - 1)));
}

GLFERRY_HOST_DEVICE inline Taps taps(float coordinate, int size, bool nearest) {
  const float position = (coordinate * static_cast<float>(size)) - (nearest ? 0.0F : 0.5F);
  const float low = floorf(position);
  return {clamp_index(low, size), clamp_index(low + 1, size), nearest ? 0.0F : position - low};
}

template <class Fetch>
GLFERRY_HOST_DEVICE Float4 blend(Taps axis, Fetch fetch) {
  const Float4 a = fetch(axis.low);
  if (axis.weight == 0 || axis.low == axis.high) return a;
  const Float4 b = fetch(axis.high);
  const float t = axis.weight;
  const float s = 1 - t;
  return {(s * a.x) + (t * b.x), (s * a.y) + (t * b.y), (s * a.z) + (t * b.z), (s * a.w) + (t * b.w)};
}

struct FacePoint {
  float u;
  float v;
  int face;
};

GLFERRY_HOST_DEVICE inline FacePoint face_point(float x, float y, float z) {
  const auto on_face = [](int face, float s, float t, float major) {
    return FacePoint{0.5F * (s / fabsf(major) + 1), 0.5F * (t / fabsf(major) + 1), face};
  };
  if (fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y)) return z >= 0 ? on_face(4, x, -y, z) : on_face(5, -x, -y, z);
  if (fabsf(y) >= fabsf(x)) return y >= 0 ? on_face(2, x, z, y) : on_face(3, x, -z, y);
  return x >= 0 ? on_face(0, -z, -y, x) : on_face(1, z, -y, x);
}

template <class Texel, Shape S>
GLFERRY_HOST_DEVICE Float4 sample_texels(const ImageLevel& level, Encoding encoding, float u, float v, float w) {
  const bool nearest = encoding == Encoding::integer;
  Taps along_z{0, 0, 0};
  if constexpr (S == Shape::volume) {
    along_z = taps(w, level.extent.depth, nearest);
  } else if constexpr (S == Shape::array) {
    along_z.low = clamp_index(floorf(w + 0.5F), level.extent.depth);
  } else if constexpr (S == Shape::cube) {
    const FacePoint point = face_point(u, v, w);
    u = point.u;
    v = point.v;
    along_z.low = point.face;
  }
  const Taps along_x = taps(u, level.extent.width, nearest);
  const Taps along_y = taps(v, level.extent.height, nearest);
  return blend(along_z, [&](int z) {
    return blend(along_y, [&](int y) {
      return blend(along_x, [&](int x) { return decode(load_texel<Texel, S>(level, x, y, z), encoding); });
    });
  });
}

template <class Texel, Shape S>
GLFERRY_HOST_DEVICE Float4 sample(const ImageLevel& level, Encoding encoding, float u, float v, float w) {
#ifdef __CUDA_ARCH__
  if (encoding != Encoding::integer && !is_packed(encoding)) {
    float4 value;
    if constexpr (S == Shape::plane) {
      value = tex2D<float4>(level.texture, u, v);
    } else if constexpr (S == Shape::array) {
      value = tex2DLayered<float4>(level.texture, u, v, clamp_index(floorf(w + 0.5F), level.extent.depth));
    } else if constexpr (S == Shape::volume) {
      value = tex3D<float4>(level.texture, u, v, w);
    } else {
      value = texCubemap<float4>(level.texture, u, v, w);
    }
    constexpr int channels = TexelTraits<Texel>::count;
    return {value.x, channels > 1 ? value.y : 0, channels > 2 ? value.z : 0, channels > 2 ? value.w : 1};
  }
#endif
  return sample_texels<Texel, S>(level, encoding, u, v, w);
}

}  // namespace glferry::detail
