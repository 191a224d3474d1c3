#pragma once

#include <cstdint>
#include <cstring>
#include <glferry/config.hpp>

namespace glferry {
namespace detail {

template <class To, class From>
GLFERRY_HOST_DEVICE To same_bits(const From& from) noexcept {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

}  // namespace detail

/// An IEEE 754 half float for storage, on either device. Compute in `float`.
struct Half {
  std::uint16_t bits;

  Half() = default;

  /// Rounds to nearest, ties to even.
  GLFERRY_HOST_DEVICE explicit Half(float value) noexcept {
#ifdef __CUDA_ARCH__
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    const auto word = detail::same_bits<std::uint32_t>(value);
    const std::uint32_t magnitude = word & 0x7fffffffU;
    std::uint32_t rounded = 0;
    if (magnitude > 0x7f800000U) {
      rounded = 0x7e00U;
    } else if (magnitude >= 0x47800000U) {
      rounded = 0x7c00U;
    } else if (magnitude < 0x38800000U) {
      // Beside 0.5 a float's last bit weighs as much as a subnormal half's, so the sum rounds it.
      rounded = detail::same_bits<std::uint32_t>(detail::same_bits<float>(magnitude) + 0.5F) & 0x7ffU;
    } else {
      rounded = (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13U) & 1U)) >> 13U;
    }
    bits = static_cast<std::uint16_t>(((word >> 16U) & 0x8000U) | rounded);
#endif
  }

  GLFERRY_HOST_DEVICE operator float() const noexcept {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const std::uint32_t shifted = (bits & 0x7fffU) << 13U;
    float magnitude = 0;
    if (shifted >= 0x0f800000U) {
      magnitude = detail::same_bits<float>(shifted | 0x7f800000U);
    } else if (shifted < 0x00800000U) {
      magnitude = static_cast<float>(bits & 0x3ffU) * 0x1p-24F;
    } else {
      magnitude = detail::same_bits<float>(shifted + 0x38000000U);
    }
    return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
#endif
  }
};

}  // namespace glferry
