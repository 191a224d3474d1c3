#include <fmt/format.h>

#include <algorithm>

#include "support/fixture.hpp"
#include "support/reference.hpp"

// Random conversions of every type, layout, format and option, against the reference.
namespace glferry::test {
namespace {

constexpr int rounds = 1200;

bool one_in(Random& random, int count) { return between(random, 1, count) == 1; }

/// An array of random values that may be pitched, spaced, reversed and misaligned.
class RandomArray {
 public:
  RandomArray(DataType type, Extent extent, int channels, bool layered, Random& random) : type_(type) {
    layout = channels == 1 && one_in(random, 2) ? Layout::hw : (one_in(random, 2) ? Layout::hwc : Layout::chw);
    const std::array sizes{extent.depth, extent.height, extent.width, channels};
    const std::array<int, 4> order = layout == Layout::chw ? std::array{0, 3, 1, 2} : std::array{0, 1, 2, 3};
    const bool plain = one_in(random, 2);
    std::int64_t bytes = size_of(type);
    for (int position = 3; position >= 0; --position) {
      const int axis = order.at(position);
      if (!plain && one_in(random, 3)) bytes += std::int64_t{size_of(type)} * between(random, 1, 4);
      const bool reversed = !plain && one_in(random, 4);
      strides_.at(axis) = reversed ? -bytes : bytes;
      first_ += reversed ? bytes * (sizes.at(axis) - 1) : 0;
      bytes *= sizes.at(axis);
    }
    const std::int64_t lead = plain ? 0 : size_of(type) * between(random, 0, 4);
    first_ += lead;
    contents.resize(lead + bytes);
    for (std::size_t offset = 0; offset < contents.size(); offset += size_of(type))
      store_random_number(type, &contents[offset], random);
    for (const int axis : order) {
      if ((axis == 0 && !layered) || (axis == 3 && layout == Layout::hw)) continue;
      view_shape_.push_back(sizes.at(axis));
      view_strides_.push_back(strides_.at(axis));
    }
  }

  [[nodiscard]] ArrayView view(const ArrayMemory& in, Memory memory) const {
    return {in.data() + first_, memory, type_, view_shape_, view_strides_};
  }
  [[nodiscard]] std::size_t offset(int x, int y, int z, int channel) const {
    return first_ + (z * strides_[0]) + (y * strides_[1]) + (x * strides_[2]) + (channel * strides_[3]);
  }
  [[nodiscard]] double at(int x, int y, int z, int channel) const {
    return load_number(type_, &contents.at(offset(x, y, z, channel)));
  }

  Layout layout;
  Bytes contents;

 private:
  DataType type_;
  std::array<std::int64_t, 4> strides_{};
  std::int64_t first_ = 0;
  std::vector<std::int64_t> view_shape_;
  std::vector<std::int64_t> view_strides_;
};

/// A texture of random texels, a part of it, and an array for that part.
struct Case {
  Case(Context& ferry, int round, bool to_texture, Random& random)
      : format(static_cast<Format>(round % format_count)),
        type(static_cast<DataType>(round / format_count % 12)),
        memory(static_cast<Memory>(between(random, 0, 2))),
        adjustable(format_info(format).encoding != Encoding::integer && !one_in(random, 3)) {
    const int width = one_in(random, 2) ? 16 * between(random, 1, 10) : between(random, 1, 150);
    TextureSpec spec{width, between(random, 1, 11), format, width > 1 && one_in(random, 5) ? 2 : 1};
    if (one_in(random, 4)) spec = TextureSpec::array(spec.width, spec.height, 3, format, spec.levels);
    if (one_in(random, 8)) spec = TextureSpec::cube(between(random, 1, 12), format);
    if (one_in(random, 8) && format != Format::depth32f) spec = TextureSpec::volume(spec.width, spec.height, 2, format);
    texture = Texture(ferry, spec);
    level = between(random, 0, spec.levels - 1);
    whole = part = spec.extent(level);
    if (one_in(random, 4)) {
      at = Offset{between(random, 0, whole.width - 1), between(random, 0, whole.height - 1),
                  between(random, 0, whole.depth - 1)};
      part = {between(random, 1, whole.width - at->x), between(random, 1, whole.height - at->y),
              between(random, 1, whole.depth - at->z)};
    }
    channels = between(random, 1, to_texture && channels_of(format) == 3 ? 4 : channels_of(format));
    bgr = channels >= 3 && one_in(random, 3);
    flip = one_in(random, 2);
    texels = random_texels(format, whole.count(), random);
    texture.upload(texels, level);
    array.emplace(type, part, channels, spec.shape != Shape::plane, random);
    name = fmt::format("round {}: type {}, {} channels, {}", round, static_cast<int>(type), channels, describe(spec));
  }

  /// Calls `visit(x, y, z, offset of the texel)` for each pixel of the array.
  template <class Visit>
  void each_pixel(const Visit& visit) const {
    const Offset corner = at.value_or(Offset{});
    for (int index = 0; index < static_cast<int>(part.count()); ++index) {
      const int x = index % part.width;
      const int y = index / part.width % part.height;
      const int z = index / part.width / part.height;
      const int row = ((corner.z + z) * whole.height) + corner.y + (flip ? part.height - 1 - y : y);
      visit(x, y, z, ((row * whole.width) + corner.x + x) * format_info(format).texel_bytes);
    }
  }

  /// Where nothing is converted, nothing may change.
  [[nodiscard]] double tolerance(bool adjusted) const {
    const bool same_type = static_cast<int>(type) == static_cast<int>(format_info(format).scalar) &&
                           channels_of(format) == format_info(format).scalars;
    return !adjusted && same_type && type != DataType::i8 && type != DataType::i16 ? 0 : 1;
  }

  Format format;
  DataType type;
  Memory memory;
  bool adjustable;
  Texture texture;
  int level;
  Extent whole;
  Extent part;
  std::optional<Offset> at;
  int channels;
  bool bgr;
  bool flip;
  Bytes texels;
  std::optional<RandomArray> array;
  std::string name;
};

ValueRange found_range(const Case& test) {
  ValueRange range{HUGE_VAL, -HUGE_VAL};
  test.each_pixel([&](int x, int y, int z, std::size_t /*texel*/) {
    for (int channel = 0; channel < std::min(test.channels, 3); ++channel) {
      if (const double value = test.array->at(x, y, z, channel); std::isfinite(value))
        range = {std::min(range.low, value), std::max(range.high, value)};
    }
  });
  if (range.low > range.high) return {0, 1};
  return {range.low, range.low == range.high ? range.low + 1 : range.high};
}

ToTexture random_options(const Case& test, Random& random) {
  ToTexture options{test.array->layout, test.bgr, test.flip, test.at, test.level};
  options.nan_colour = {0.25F, 0.5F, 0.75F, 1};
  if (!test.adjustable) return options;
  const double top = is_floating(test.type) ? 1.3 : Storage::of(test.type, false).highest;
  // GL need not keep depth outside 0 to 1.
  if (test.format == Format::depth32f || one_in(random, 3))
    options.tone_map = one_in(random, 2) ? ToneMap::reinhard : ToneMap::aces;
  if (one_in(random, 2))
    options.range = one_in(random, 2) ? auto_range : ValueRange{0.1 * top, one_in(random, 4) ? -0.2 * top : 0.9 * top};
  if (one_in(random, 3)) options.exposure = -1.5;
  options.encode_srgb = one_in(random, 3);
  if (test.channels == 1 && channels_of(test.format) >= 3 && !options.encode_srgb)
    options.colour_map = static_cast<ColourMap>(between(random, 0, 6));
  return options;
}

TEST_P(Conformance, ArraysBecomeTexturesAsTheReferenceSays) {
  Random random(20);
  for (int round = 0; round < rounds && !HasFailure(); ++round) {
    Case test(ferry(), round, true, random);
    test.adjustable = test.adjustable || test.format == Format::depth32f;
    ToTexture options = random_options(test, random);
    const ArrayMemory memory(ferry(), test.memory, test.array->contents);
    to_texture(test.array->view(memory, test.memory), test.texture, options);

    Bytes result = test.texture.download<std::byte>(test.level);
    if (options.range && options.range->automatic) options.range = found_range(test);
    test.each_pixel([&](int x, int y, int z, std::size_t texel) {
      Pixel elements{};
      for (int channel = 0; channel < test.channels; ++channel) elements.at(channel) = test.array->at(x, y, z, channel);
      const Pixel exact = expected_texel(elements, test.type, test.channels, test.format, options);
      const Pixel stored = load_texel(test.format, &result.at(texel));
      for (int channel = 0; channel < channels_of(test.format) && !HasFailure(); ++channel) {
        EXPECT_LE(Storage::of(test.format, channel).units_between(stored.at(channel), exact.at(channel)),
                  test.tolerance(test.adjustable))
            << test.name << ": " << stored.at(channel) << " for " << exact.at(channel) << " at " << x << ", " << y
            << ", channel " << channel;
      }
      std::copy_n(&test.texels.at(texel), format_info(test.format).texel_bytes, &result.at(texel));
    });
    EXPECT_TRUE(result == test.texels) << test.name << ": texels outside the rectangle changed";
  }
}

TEST_P(Conformance, TexturesBecomeArraysAsTheReferenceSays) {
  Random random(21);
  for (int round = 0; round < rounds && !HasFailure(); ++round) {
    const Case test(ferry(), round, false, random);
    ToArray options{test.array->layout, test.bgr, test.flip, test.at, test.level};
    options.decode_srgb = test.adjustable && one_in(random, 2);
    if (test.adjustable && one_in(random, 2) && test.type != DataType::boolean) options.range = ValueRange{-1.1, 70};
    const ArrayMemory memory(ferry(), test.memory, test.array->contents);
    to_array(test.texture, test.array->view(memory, test.memory), options);

    Bytes result = memory.read();
    const Storage storage = Storage::of(test.type, false);
    test.each_pixel([&](int x, int y, int z, std::size_t texel) {
      const Pixel exact =
          expected_elements(load_texel(test.format, &test.texels.at(texel)), test.format, test.type, options);
      for (int channel = 0; channel < test.channels && !HasFailure(); ++channel) {
        const std::size_t offset = test.array->offset(x, y, z, channel);
        const double stored = load_number(test.type, &result.at(offset));
        EXPECT_LE(storage.units_between(stored, exact.at(channel)),
                  test.type == DataType::boolean ? 0 : test.tolerance(test.adjustable))
            << test.name << ": " << stored << " for " << exact.at(channel) << " at " << x << ", " << y << ", channel "
            << channel;
        std::copy_n(&test.array->contents.at(offset), size_of(test.type), &result.at(offset));
      }
    });
    EXPECT_TRUE(result == test.array->contents) << test.name << ": bytes between the elements changed";
  }
}

}  // namespace
}  // namespace glferry::test
