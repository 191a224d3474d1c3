#pragma once

#include "convert/quad.hpp"

// Between an element's bits and its value.
namespace glferry::detail {

template <class Value>
GLFERRY_INLINE Value at_least(Value value, Value low) {
#ifdef __CUDA_ARCH__
  return fmax(value, low);
#else
  return value > low ? value : low;  // Unlike fmax this is no call, and it also drops a NaN.
#endif
}

template <class Value>
GLFERRY_INLINE Value clamped(Value value, Value low, Value high) {
  return -at_least(-at_least(value, low), -high);
}

template <class Value>
GLFERRY_INLINE Value saturated(Value value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Value) == 4) return __saturatef(value);  // Free, as part of the instruction before.
#endif
  return clamped(value, Value(0), Value(1));
}

/// Beside this number, a float's last bit is worth 1. Adding it converts to and from integers at
/// several times the rate of the GPU's conversion unit.
template <class Value>
inline constexpr Value integer_bias = sizeof(Value) == 4 ? Value(0x1.8p23) : Value(0x1.8p52);

/// `sign_bit` is 0 for an unsigned type. Floats take integers of up to 16 bits.
template <class Value>
GLFERRY_INLINE Value from_integer(BitsOf<Value> bits, BitsOf<Value> sign_bit) {
  const auto biased = [](BitsOf<Value> offset) {
    return same_bits<Value>(same_bits<BitsOf<Value>>(Value(integer_bias<Value>)) | offset);
  };
  return biased(bits ^ sign_bit) - biased(sign_bit);
}

GLFERRY_INLINE std::uint32_t to_bfloat16(float value) {
  const auto bits = same_bits<std::uint32_t>(value);
  return value != value ? 0x7fc0U
                        : (bits + 0x7fffU + ((bits >> 16U) & 1U)) >> 16U;  // NOLINT(misc-redundant-expression): NaN
}

GLFERRY_INLINE std::int64_t to_int64(double value) {
  return value >= 0x1p63 ? INT64_MAX : static_cast<std::int64_t>(rint(at_least(value, -0x1p63)));
}

/// Sets `to` to `function(from, is_alpha)` in the first `channels`.
template <class From, class To, class Function>
GLFERRY_INLINE void transform(const Quad<From>& from, Quad<To>& to, int channels, const Function& function) {
  GLFERRY_EACH(channel, 4) {
    if (channel >= channels) break;
    GLFERRY_EACH(pixel, 4) to.at[channel][pixel] = function(from.at[channel][pixel], channel == 3);
  }
}

template <class Value>
GLFERRY_INLINE void decode_values(DataType type, int channels, const Quad<BitsOf<Value>>& bits, Quad<Value>& values) {
  using Bits = BitsOf<Value>;
  const auto with = [&](auto function) {
    transform(bits, values, channels, [&](Bits word, bool /*is_alpha*/) { return static_cast<Value>(function(word)); });
  };
  if (type == DataType::f32) {
    with([](Bits word) { return same_bits<float>(static_cast<std::uint32_t>(word)); });
  } else if (type <= DataType::i32) {
    const Bits sign_bit =
        type == DataType::i8 ? 0x80U : (type == DataType::i16 ? 0x8000U : (type == DataType::i32 ? 0x80000000U : 0U));
    with([sign_bit](Bits word) { return from_integer<Value>(word, sign_bit); });
  } else if (type == DataType::f16) {
    with([](Bits word) { return static_cast<float>(same_bits<Half>(static_cast<std::uint16_t>(word))); });
  } else if (type == DataType::bf16) {
    with([](Bits word) { return same_bits<float>(static_cast<std::uint32_t>(word) << 16U); });
  } else if (type == DataType::boolean) {
    with([](Bits word) { return word != 0 ? Value(1) : Value(0); });
  } else if (sizeof(Value) == 8 && type == DataType::i64) {
    with([](Bits word) { return static_cast<std::int64_t>(word); });
  } else {
    with([](Bits word) { return same_bits<Value>(word); });
  }
}

/// Integers round to nearest and saturate. Bits above the element's own are left undefined.
template <class Value>
GLFERRY_INLINE void encode_values(DataType type, int channels, const Constants<Value>& numbers,
                                  const Quad<Value>& values, Quad<BitsOf<Value>>& bits) {
  using Bits = BitsOf<Value>;
  const auto with = [&](auto function) {
    transform(values, bits, channels,
              [&](Value value, bool /*is_alpha*/) { return static_cast<Bits>(function(value)); });
  };
  if (type <= DataType::i32) {
    transform(values, bits, channels, [&numbers](Value value, bool is_alpha) {
      return same_bits<Bits>(clamped(value, numbers.lowest, is_alpha ? numbers.highest_alpha : numbers.highest) +
                             integer_bias<Value>);
    });
  } else if (type == DataType::f32) {
    with([](Value value) { return same_bits<std::uint32_t>(static_cast<float>(value)); });
  } else if (type == DataType::f16) {
    with([](Value value) { return Half(static_cast<float>(value)).bits; });
  } else if (type == DataType::bf16) {
    with([](Value value) { return to_bfloat16(static_cast<float>(value)); });
  } else if (type == DataType::boolean) {
    with([](Value value) { return value != 0 ? 1U : 0U; });
  } else if (sizeof(Value) == 8 && type == DataType::i64) {
    with([](Value value) { return to_int64(value); });
  } else {
    with([](Value value) { return same_bits<Bits>(value); });
  }
}

}  // namespace glferry::detail
