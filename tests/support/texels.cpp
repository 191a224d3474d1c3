#include "texels.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <bit>
#include <cstring>

namespace glferry::test {
namespace {

Word random_scalar(Format format, const FormatInfo& info, Random& random) {
  const auto bits = static_cast<Word>(random());
  const auto unit = static_cast<float>(bits >> 8U) / 0x1p24F;
  if (format == Format::depth32f) return std::bit_cast<Word>(unit);
  if (info.scalar == Scalar::f32) return std::bit_cast<Word>((4 * unit) - 2);
  if (info.scalar == Scalar::f16) return Half((bits % 2 == 0 ? 1.0F : -1.0F) * (unit + 0.01F)).bits;
  // Each small float gets an exponent of 14 or 15.
  if (info.encoding == Encoding::r11f_g11f_b10f) return (bits & 0x0fc3f87fU) | 0x701c0380U;
  if (info.encoding == Encoding::normalized && info.scalar == Scalar::i8) return (bits & 0xffU) == 0x80U ? 0 : bits;
  if (info.encoding == Encoding::normalized && info.scalar == Scalar::i16)
    return (bits & 0xffffU) == 0x8000U ? 0 : bits;
  return bits;
}

}  // namespace

std::vector<Format> all_formats() {
  std::vector<Format> formats(format_count);
  for (int index = 0; index < format_count; ++index) formats[index] = static_cast<Format>(index);
  return formats;
}

std::vector<TextureSpec> random_specs(Format format, Random& random) {
  const auto size = [&random](int most) { return between(random, 1, most); };
  std::vector specs{TextureSpec{size(300), size(300), format},
                    TextureSpec::array(size(150), size(150), size(5), format), TextureSpec::cube(size(100), format)};
  if (format != Format::depth32f) specs.push_back(TextureSpec::volume(size(70), size(70), size(40), format));
  for (TextureSpec& spec : specs) {
    const auto longest =
        static_cast<unsigned>(std::max({spec.width, spec.height, spec.shape == Shape::volume ? spec.depth : 1}));
    const int kind = between(random, 0, 2);
    spec.levels = kind == 0 ? 1 : all_levels;
    if (kind == 2) spec.levels = size(static_cast<int>(std::bit_width(longest)));
  }
  return specs;
}

std::string describe(const TextureSpec& spec) {
  return fmt::format("{} shape {}, {} x {} x {}, {} levels", format_info(spec.format).name,
                     static_cast<int>(spec.shape), spec.width, spec.height, spec.depth, spec.levels);
}

Bytes random_texels(Format format, std::size_t count, Random& random) {
  const FormatInfo& info = format_info(format);
  const std::size_t scalar_bytes = info.texel_bytes / info.scalars;
  Bytes texels(count * info.texel_bytes);
  for (std::size_t offset = 0; offset < texels.size(); offset += scalar_bytes) {
    const Word scalar = random_scalar(format, info, random);
    std::memcpy(&texels[offset], &scalar, scalar_bytes);
  }
  return texels;
}

void store_levels(Context& ferry, Texture& texture, const std::vector<Bytes>& levels) {
  std::vector<Buffer<std::byte>> sources;
  sources.reserve(levels.size());
  std::vector<Use> uses{overwrite(texture)};
  for (const Bytes& level : levels) {
    sources.emplace_back(ferry, level.size()).upload(level);
    uses.push_back(read_write(sources.back()));
  }
  ferry.with_cuda({}, uses, [&](const Scope& scope) {
    for (int level = 0; const auto& source : sources)
      run_on_texture(scope, texture, level++, TexelJob::store, scope.write(source));
  });
}

Bytes load_level(Context& ferry, const Texture& texture, int level) {
  Buffer<std::byte> target(ferry, texture.level_bytes(level));
  Scope scope = ferry.begin_cuda(read(texture), overwrite(target));
  run_on_texture(scope, texture, level, TexelJob::load, scope.write(target));
  scope.end();
  return target.download();
}

void expect_both_directions(Context& ferry, Texture& texture, Random& random) {
  const TextureSpec spec = texture.spec();
  SCOPED_TRACE(describe(spec));
  const auto random_levels = [&] {
    std::vector<Bytes> levels(spec.levels);
    for (int level = 0; level < spec.levels; ++level)
      levels[level] = random_texels(spec.format, spec.extent(level).count(), random);
    return levels;
  };

  std::vector<Bytes> levels = random_levels();
  store_levels(ferry, texture, levels);
  for (int level = 0; level < spec.levels; ++level) {
    EXPECT_TRUE(texture.download<std::byte>(level) == levels[level]) << "GL reads level " << level;
  }

  levels = random_levels();
  for (int level = 0; level < spec.levels; ++level) texture.upload(levels[level], level);
  for (int level = 0; level < spec.levels; ++level) {
    EXPECT_TRUE(load_level(ferry, texture, level) == levels[level]) << "the device reads level " << level;
  }
}

}  // namespace glferry::test
