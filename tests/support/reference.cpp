#include "reference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace glferry::test {
namespace {

template <class T>
T load(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// A float with five bits of exponent and no sign.
double small_float(Word bits, int fraction_bits) {
  const int exponent = static_cast<int>(bits >> fraction_bits) & 31;
  const double fraction = std::ldexp(bits & ((1U << fraction_bits) - 1), -fraction_bits);
  if (exponent == 31) return fraction == 0 ? INFINITY : NAN;
  return exponent == 0 ? std::ldexp(fraction, -14) : std::ldexp(1 + fraction, exponent - 15);
}

double shown(double value, const ToTexture& options) {
  value *= std::exp2(options.exposure);
  if (options.tone_map != ToneMap::none) {
    const double x = std::clamp(value, 0.0, 1e100);
    value = options.tone_map == ToneMap::reinhard
                ? x / (1 + x)
                : std::min(1.0, x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
  }
  if (!options.encode_srgb) return value;
  return value <= 0.0031308 ? 12.92 * value : (1.055 * std::pow(value, 1 / 2.4)) - 0.055;
}

double normalised(double stored, const Storage& storage) {
  return storage.one != 1 ? std::max(stored / storage.one, -1.0) : stored;
}

}  // namespace

int size_of(DataType type) { return std::array{1, 1, 2, 2, 4, 4, 2, 4, 2, 8, 1, 8}.at(static_cast<int>(type)); }

bool is_floating(DataType type) { return type >= DataType::f16 && type <= DataType::f64; }

double load_number(DataType type, const std::byte* element) {
  switch (type) {
    case DataType::u8: return load<std::uint8_t>(element);
    case DataType::i8: return load<std::int8_t>(element);
    case DataType::u16: return load<std::uint16_t>(element);
    case DataType::i16: return load<std::int16_t>(element);
    case DataType::u32: return load<std::uint32_t>(element);
    case DataType::i32: return load<std::int32_t>(element);
    case DataType::f16:
      return std::copysign(small_float(load<std::uint16_t>(element), 10), load<std::int16_t>(element));
    case DataType::f32: return load<float>(element);
    case DataType::bf16: return std::bit_cast<float>(Word{load<std::uint16_t>(element)} << 16U);
    case DataType::f64: return load<double>(element);
    case DataType::i64: return static_cast<double>(load<std::int64_t>(element));
    case DataType::boolean: break;
  }
  return load<std::uint8_t>(element);
}

void store_random_number(DataType type, std::byte* element, Random& random) {
  std::uint64_t bits = random();
  double value = std::uniform_real_distribution(-0.3, 1.5)(random);
  if (bits % 40 == 0) value = std::array<double, 5>{std::nan(""), HUGE_VAL, -HUGE_VAL, 0, 300}.at(bits / 40 % 5);
  if (type == DataType::boolean) bits %= 2;
  if (type == DataType::i64) bits = static_cast<std::int64_t>(bits) >> 30U;
  if (type == DataType::f16) bits = Half(static_cast<float>(value)).bits;
  if (type == DataType::f32 || type == DataType::bf16)
    bits = std::bit_cast<Word>(static_cast<float>(value)) >> (type == DataType::f32 ? 0U : 16U);
  if (type == DataType::f64) bits = std::bit_cast<std::uint64_t>(value);
  std::memcpy(element, &bits, size_of(type));
}

Storage Storage::of(DataType type, bool normalized) {
  if (type == DataType::boolean) return {1, 0, 1};
  if (type == DataType::f16) return {1, -65504, 65504, 10, -14};
  if (type == DataType::f32 || type == DataType::bf16)
    return {1, -3.4e38, 3.4e38, type == DataType::f32 ? 23 : 7, -126};
  if (type == DataType::f64) return {1, -1e308, 1e308, 44, -4};  // The reference rounds in doubles too.
  const bool has_sign = static_cast<int>(type) % 2 == 1;
  const double highest = std::exp2((8 * size_of(type)) - (has_sign ? 1 : 0)) - 1;
  return {normalized && size_of(type) < 4 ? highest : 1, has_sign ? -highest - 1 : 0, highest};
}

Storage Storage::of(Format format, int channel) {
  if (format == Format::rgb10_a2) return channel < 3 ? Storage{1023, 0, 1023} : Storage{3, 0, 3};
  if (format == Format::r11f_g11f_b10f) return {1, 0, 64512, channel < 2 ? 6 : 5, -14};
  return of(static_cast<DataType>(format_info(format).scalar), format_info(format).encoding != Encoding::integer);
}

double Storage::units_between(double stored, double exact) const {
  if (fraction_bits < 0)
    return std::abs(stored - (std::isnan(exact) ? 0 : std::clamp(std::nearbyint(exact), lowest, highest)));
  if (std::isnan(exact) || std::isnan(stored)) return std::isnan(exact) && std::isnan(stored) ? 0 : INFINITY;
  if (lowest == 0) exact = std::max(exact, 0.0);
  if (std::abs(exact) > highest) return stored * std::copysign(1, exact) >= highest ? 0 : INFINITY;
  const double unit = std::ldexp(1, std::max(std::ilogb(exact), lowest_exponent) - fraction_bits);
  return std::abs(stored - (std::nearbyint(exact / unit) * unit)) / unit;
}

int channels_of(Format format) {
  if (format == Format::rgb10_a2) return 4;
  return format == Format::r11f_g11f_b10f ? 3 : format_info(format).scalars;
}

Pixel load_texel(Format format, const std::byte* texel) {
  if (format == Format::rgb10_a2 || format == Format::r11f_g11f_b10f) {
    const auto word = load<Word>(texel);
    const auto field = [word](unsigned first, unsigned bits) {
      return static_cast<double>((word >> first) % (1U << bits));
    };
    if (format == Format::rgb10_a2) return {field(0, 10), field(10, 10), field(20, 10), field(30, 2)};
    return {small_float(word, 6), small_float(word >> 11U, 6), small_float(word >> 22U, 5), 1};
  }
  const auto type = static_cast<DataType>(format_info(format).scalar);
  Pixel stored{};
  for (int channel = 0; channel < channels_of(format); ++channel, texel += size_of(type))
    stored.at(channel) = load_number(type, texel);
  return stored;
}

Pixel expected_texel(Pixel elements, DataType type, int channels, Format format, const ToTexture& options) {
  const bool integer = format_info(format).encoding == Encoding::integer;
  const Storage source = Storage::of(type, !integer);
  if (options.bgr) std::swap(elements[0], elements[2]);
  Pixel value{0, 0, 0, channels == 4 ? normalised(elements[3], source) : 1};
  for (int channel = 0; channel < std::min(channels, 3); ++channel) {
    const double stored = elements.at(channel);
    const auto& range = options.range;
    value.at(channel) =
        shown(range ? (stored - range->low) / (range->high - range->low) : normalised(stored, source), options);
  }
  if (options.colour_map != ColourMap::none) {
    const Float4 colour = colour_of(options.colour_map, value[0]);
    value = {colour.x, colour.y, colour.z, 1};
  } else if (channels == 1 && channels_of(format) > 2) {
    value[1] = value[2] = value[0];
  }

  const bool keeps_nan = Storage::of(format, 0).fraction_bits >= 0 && options.tone_map == ToneMap::none &&
                         options.colour_map == ColourMap::none;
  if (!integer && !keeps_nan &&
      std::any_of(elements.begin(), elements.begin() + channels, [](double each) { return std::isnan(each); })) {
    value = {options.nan_colour.x, options.nan_colour.y, options.nan_colour.z, options.nan_colour.w};
  }
  for (int channel = 0; channel < 4; ++channel) value.at(channel) *= Storage::of(format, channel).one;
  return value;
}

Pixel expected_elements(Pixel texel, Format format, DataType type, const ToArray& options) {
  const double one = Storage::of(type, format_info(format).encoding != Encoding::integer).one;
  for (int channel = 0; channel < 4; ++channel) {
    double value = normalised(texel.at(channel), Storage::of(format, channel));
    if (channel < 3 && options.decode_srgb)
      value = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    if (channel < 3 && options.range) {
      value = options.range->low + (value * (options.range->high - options.range->low));
    } else {
      value *= one;
    }
    texel.at(channel) = type == DataType::boolean ? static_cast<double>(value != 0) : value;
  }
  if (options.bgr) std::swap(texel[0], texel[2]);
  return texel;
}

}  // namespace glferry::test
