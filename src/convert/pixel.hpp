#pragma once

#include "convert/colour.hpp"
#include "convert/image_io.hpp"

// The arithmetic of a pixel, for the GPU and the CPU alike.
namespace glferry::detail {

template <class Value>
GLFERRY_INLINE void read_video(const Job& job, const Numbers<Value>& numbers, Spot spot, Quad<Value>& values) {
  Quad<BitsOf<Value>> luma{};
  Quad<BitsOf<Value>> chroma{};
  const Spot halved{spot.x / 2, spot.y / 2, 0, spot.count > 2 ? 2 : 1};
  with_constant<1, 2>(job.source.element_bytes, [&](auto size) {
    constexpr int bytes = decltype(size)::value;
    move_elements<false, bytes, 1>(job.source, spot, 1, luma);
    if (job.chroma.channels == 2) {
      move_elements<false, bytes, 2>(job.chroma, halved, 1, chroma);
      return;
    }
    move_elements<false, bytes, 1>(job.chroma_v, halved, 1, chroma);
    GLFERRY_EACH(sample, 2) chroma.at[1][sample] = chroma.at[0][sample];
    move_elements<false, bytes, 1>(job.chroma, halved, 1, chroma);
  });
  GLFERRY_EACH(pixel, 4) {
    const Value y = (from_integer<Value>(luma.at[0][pixel], 0) - numbers.luma_offset) * numbers.luma_scale;
    const Value cb = from_integer<Value>(chroma.at[0][pixel / 2], 0) - numbers.chroma_centre;
    const Value cr = from_integer<Value>(chroma.at[1][pixel / 2], 0) - numbers.chroma_centre;
    values.at[0][pixel] = saturated(y + (cr * numbers.red_from_v));
    values.at[1][pixel] = saturated(y + (cb * numbers.green_from_u) + (cr * numbers.green_from_v));
    values.at[2][pixel] = saturated(y + (cb * numbers.blue_from_u));
  }
}

/// Zeroes each NaN, and returns a bit for each pixel that had one.
template <class Value>
GLFERRY_INLINE unsigned clear_nan(int channels, Quad<Value>& values) {
  unsigned pixels = 0;
  GLFERRY_EACH(channel, 4) {
    if (channel >= channels) break;
    GLFERRY_EACH(pixel, 4) {
      if (!std::isnan(values.at[channel][pixel])) continue;
      values.at[channel][pixel] = 0;
      pixels |= 1U << static_cast<unsigned>(pixel);
    }
  }
  return pixels;
}

template <class Value>
GLFERRY_INLINE void map_source(const Job& job, const Numbers<Value>& numbers, Quad<Value>& values) {
  const Mapping<Value> mapping = numbers.found_mapping != nullptr ? *numbers.found_mapping : numbers.mapping;
  transform(values, values, job.source_channels,
            [&](Value value, bool is_alpha) { return is_alpha ? value * numbers.source_alpha_scale : mapping(value); });
  if (job.clamps_snorm)
    transform(values, values, job.source_channels,
              [](Value value, bool /*is_alpha*/) { return at_least(value, Value(-1)); });
}

template <Route R, class Value>
GLFERRY_INLINE void apply_curves(const Job& job, const Numbers<Value>& numbers, Quad<Value>& values) {
  const auto on_colour = [&](auto curve) {
    transform(values, values, job.source_channels,
              [&](Value value, bool is_alpha) { return is_alpha ? value : curve(value); });
  };
  if constexpr (R == Route::image_to_array) {
    if (job.decodes_srgb) on_colour([](Value value) { return decode_srgb(value); });
    if (job.linear_depth)
      on_colour([&](Value depth) { return 1 / ((1 - depth) * numbers.inverse_near + depth * numbers.inverse_far); });
  } else if constexpr (R != Route::array_to_array) {
    if (job.exposes) on_colour([&](Value value) { return value * numbers.exposure; });
    if (job.tone_map != ToneMap::none) on_colour([&](Value value) { return tone_mapped(job.tone_map, value); });
    if (job.encodes_srgb) on_colour([](Value value) { return encode_srgb(value); });
    if (job.colour_mapped) {
      GLFERRY_EACH(pixel, 4) {
        const Value value = values.at[0][pixel];
        GLFERRY_EACH(channel, 3) values.at[channel][pixel] = colour_map_channel(numbers.colour_map[channel], value);
      }
    }
  }
}

template <class Value>
GLFERRY_INLINE void encode_target(const Job& job, const Constants<Value>& numbers, int channels, Quad<Value>& values,
                                  Quad<BitsOf<Value>>& bits) {
  if (job.maps_target) {
    transform(values, values, channels, [&](Value value, bool is_alpha) {
      return is_alpha ? value * numbers.target_alpha_scale : (value * numbers.target_scale) + numbers.target_offset;
    });
  }
  encode_values(job.target_type, channels, numbers, values, bits);
}

template <class Bits>
GLFERRY_INLINE void complete_texels(const Job& job, int channels, unsigned nan_pixels, Quad<Bits>& bits) {
  if (channels == 1 && job.target_channels > 2) {
    GLFERRY_EACH(pixel, 4) bits.at[1][pixel] = bits.at[2][pixel] = bits.at[0][pixel];
  }
  if (channels < 4) {
    GLFERRY_EACH(pixel, 4) bits.at[3][pixel] = job.opaque;
  }
  if (!job.paints_nan || nan_pixels == 0) return;
  GLFERRY_EACH(pixel, 4) {
    if (((nan_pixels >> static_cast<unsigned>(pixel)) & 1U) == 0) continue;
    GLFERRY_EACH(channel, 4) bits.at[channel][pixel] = job.nan_colour[channel];
  }
}

template <Route R, class Value>
GLFERRY_INLINE void convert_quad(const Job& job, const Numbers<Value>& numbers, Spot spot) {
  Quad<BitsOf<Value>> bits{};
  if constexpr (R == Route::image_to_array) {
    move_image<false>(job.image, spot, job.pixel_step, bits);
  } else if constexpr (R != Route::video_to_image) {
    move_array<false>(job.source, spot, job.pixel_step, bits);
  }

  const int channels = job.colour_mapped ? 3 : job.source_channels;
  unsigned nan_pixels = 0;
  if (R == Route::video_to_image || !job.keeps_bits) {
    Quad<Value> values{};
    if constexpr (R == Route::video_to_image) {
      read_video(job, numbers, spot, values);
    } else {
      decode_values(job.source_type, job.source_channels, bits, values);
      if (job.clears_nan) nan_pixels = clear_nan(job.source_channels, values);
    }
    if (job.maps_source) map_source(job, numbers, values);
    apply_curves<R>(job, numbers, values);
    encode_target(job, numbers, channels, values, bits);
  }

  if constexpr (R == Route::array_to_image || R == Route::video_to_image) {
    complete_texels(job, channels, nan_pixels, bits);
    move_image<true>(job.image, spot, job.pixel_step, bits);
  } else {
    move_array<true>(job.target, spot, job.pixel_step, bits);
  }
}

/// The lowest and highest finite colour value so far. They are crossed while there is none.
template <class Value>
struct Extremes {
  Value low = INFINITY;
  Value high = -INFINITY;

  GLFERRY_INLINE void add(Value lowest, Value highest) {
    low = -at_least(-lowest, -low);
    high = at_least(highest, high);
  }

  GLFERRY_INLINE void add_quad(const Job& job, Spot spot) {
    Quad<BitsOf<Value>> bits{};
    Quad<Value> values{};
    move_array<false>(job.source, spot, job.pixel_step, bits);
    decode_values(job.source_type, job.source_channels, bits, values);
    GLFERRY_EACH(channel, 3) {
      if (channel >= job.source_channels) break;
      GLFERRY_EACH(pixel, 4) {
        const Value value = values.at[channel][pixel];
        if (pixel < spot.count && std::isfinite(value)) add(value, value);
      }
    }
  }

  template <class As>
  [[nodiscard]] GLFERRY_INLINE Mapping<As> mapping() const {
    return low <= high ? Mapping<As>::between(low, high) : Mapping<As>{};
  }
};

}  // namespace glferry::detail
