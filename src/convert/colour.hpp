#pragma once

#include "convert/numeric.hpp"

// The curves that a value may pass through.
namespace glferry::detail {

// A job runs in floats only if its target has at most 16 bits, which the GPU's fast forms satisfy.
template <class Value>
GLFERRY_INLINE Value power(Value base, Value exponent) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Value) == 4) return __powf(base, exponent);
#endif
  return std::pow(base, exponent);
}

template <class Value>
GLFERRY_INLINE Value divide(Value dividend, Value divisor) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Value) == 4) return __fdividef(dividend, divisor);
#endif
  return dividend / divisor;
}

template <class Value>
GLFERRY_INLINE Value encode_srgb(Value linear) {
  const Value curved = (Value(1.055) * power(linear, Value(1 / 2.4))) - Value(0.055);
  return linear <= Value(0.0031308) ? Value(12.92) * linear : curved;
}

template <class Value>
GLFERRY_INLINE Value decode_srgb(Value encoded) {
  const Value curved = power((encoded + Value(0.055)) * Value(1 / 1.055), Value(2.4));
  return encoded <= Value(0.04045) ? encoded * Value(1 / 12.92) : curved;
}

/// `aces` is Krzysztof Narkowicz's fit of the ACES curve.
template <class Value>
GLFERRY_INLINE Value tone_mapped(ToneMap curve, Value light) {
  const Value x = clamped(light, Value(0), Value(1e17));  // Its square stays finite.
  if (curve == ToneMap::reinhard) return divide(x, 1 + x);
  return saturated(divide(x * (Value(2.51) * x + Value(0.03)), (x * (Value(2.43) * x + Value(0.59))) + Value(0.14)));
}

template <class Value>
GLFERRY_INLINE Value colour_map_channel(const Value (&terms)[colour_map_terms], Value value) {
  const Value x = (2 * saturated(value)) - 1;
  Value sum = terms[0];
  GLFERRY_EACH(term, colour_map_terms - 1) sum = (sum * x) + terms[term + 1];
  return saturated(sum);
}

}  // namespace glferry::detail
