#include "sweep.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "classic.hpp"
#include "convert_kernels.hpp"

namespace glferry::bench {
namespace {

constexpr Extent four_k{image_width, image_height};
constexpr std::array sizes{Extent{64, 64}, Extent{333, 251},   Extent{1920, 1080},
                           four_k,         Extent{3839, 2161}, Extent{7680, 4320}};

/// These must reach 60% at 4K, and everything 25% at every size.
const std::set<std::string> common{
    "u8 hwc3 to rgba8",  "u8 hwc4 to rgba8",   "f16 chw3 to rgba8",       "f32 chw3 to rgba8", "f32 hwc3 to rgba8",
    "f32 hw to r32f",    "nv12 to rgba8",      "f32 hwc4 to rgba32f",     "rgba8 to u8 hwc3",  "rgba8 to f16 chw3",
    "rgba8 to f32 chw3", "depth32f to f32 hw", "f32 hw to rgba8, viridis"};

struct Type {
  const char* name;
  DataType type;
  int bytes;
  Format scalar_format;
};

constexpr std::array types{Type{"bool", DataType::boolean, 1, Format::r8}, Type{"u8", DataType::u8, 1, Format::r8},
                           Type{"u16", DataType::u16, 2, Format::r16},     Type{"f16", DataType::f16, 2, Format::r16f},
                           Type{"bf16", DataType::bf16, 2, Format::r32f},  Type{"i32", DataType::i32, 4, Format::r32i},
                           Type{"f32", DataType::f32, 4, Format::r32f},    Type{"f64", DataType::f64, 8, Format::r32f}};
constexpr const Type& f32 = types[6];

struct Axes {
  const char* name;
  Layout layout;
  int channels;
};

constexpr Axes hw{"hw", Layout::hw, 1};
constexpr Axes hwc3{"hwc3", Layout::hwc, 3};
constexpr Axes hwc4{"hwc4", Layout::hwc, 4};
constexpr Axes chw3{"chw3", Layout::chw, 3};

class Sweep {
 public:
  Sweep() { write_plausible_numbers(memory_.get(), memory_words, stage_.stream()); }

  void to_texture_case(const Type& type, Axes axes, Format format, ToTexture options = {}, const char* note = "") {
    options.layout = axes.layout;
    const int reads = options.range && options.range->automatic ? 2 : 1;
    time(fmt::format("{} {} to {}{}", type.name, axes.name, format_info(format).name, note), format,
         reads * type.bytes * axes.channels, [&](const Scope& scope, const Texture& texture, Extent size) {
           to_texture(array(type, axes, size, 0), {scope, texture}, options);
         });
  }

  void to_array_case(Format format, const Type& type, Axes axes, ToArray options = {}, const char* note = "") {
    options.layout = axes.layout;
    time(fmt::format("{} to {} {}{}", format_info(format).name, type.name, axes.name, note), format,
         type.bytes * axes.channels, [&](const Scope& scope, const Texture& texture, Extent size) {
           to_array({scope, texture}, array(type, axes, size, memory_words / 2), options);
         });
  }

  void video_case(const char* name, VideoFormat format) {
    time(fmt::format("{} to rgba8", name), Format::rgba8, format == VideoFormat::p010 ? 3 : 1.5,
         [&](const Scope& scope, const Texture& texture, Extent size) {
           to_texture(VideoFrame{format, size.width, size.height, Memory::device, {{{memory_.get()}}}},
                      {scope, texture});
         });
  }

  std::vector<SweepPoint> points;

 private:
  static constexpr std::size_t memory_words = sizes.back().count() * 16;

  [[nodiscard]] ArrayView array(const Type& type, Axes axes, Extent size, std::size_t first_word) const {
    ArrayView view{memory_.get() + first_word, Memory::device, type.type, {size.height, size.width}};
    if (axes.layout == Layout::hwc) view.shape = {size.height, size.width, axes.channels};
    if (axes.layout == Layout::chw) view.shape = {axes.channels, size.height, size.width};
    return view;
  }

  template <class Convert>
  void time(const std::string& name, Format format, double array_bytes_a_pixel, const Convert& convert) {
    for (const Extent size : sizes) {
      Texture texture(stage_.ferry(), {size.width, size.height, format});
      const Scope scope = stage_.ferry().begin_cuda(stage_.stream(), read_write(texture));
      to_texture(array(f32, hw, size, 0), {scope, texture});
      const double bytes_a_pixel = array_bytes_a_pixel + static_cast<double>(format_info(format).texel_bytes);
      const auto copied = static_cast<std::size_t>(bytes_a_pixel * static_cast<double>(size.count()) / 2);
      const auto repeating = [this](const auto& step) {
        return [this, step](const Pass& pass) {
          for (Word index = 0; index < pass.frames; ++index) step();
          must(cudaStreamSynchronize(stage_.stream()));
        };
      };
      const auto copy = [&] {
        must(cudaMemcpyAsync(memory_.get() + (memory_words / 2), memory_.get(), copied, cudaMemcpyDeviceToDevice,
                             stage_.stream()));
      };
      const Row row = measure({{"", repeating([&] { convert(scope, texture, size); })}, {"", repeating(copy)}},
                              size.width > image_width ? 3 : 20, [] { return 0; });
      points.push_back({name, size, row.timings[0].median, row.timings[1].median,
                        size == four_k && common.contains(name) ? 0.6 : 0.25});
    }
  }

  Stage stage_;
  std::shared_ptr<Word> memory_ = device_array<Word>(memory_words);
};

}  // namespace

std::vector<SweepPoint> sweep_conversions() {
  Sweep sweep;
  for (const Type& type : types) {
    sweep.to_texture_case(type, hw, type.scalar_format);
    sweep.to_array_case(type.scalar_format, type, hw);
    for (const Axes axes : {hwc3, hwc4, chw3}) {
      sweep.to_texture_case(type, axes, Format::rgba8);
      sweep.to_array_case(Format::rgba8, type, axes);
    }
  }
  for (const Format format : {Format::rgba16f, Format::rgba32f, Format::rgb10_a2}) {
    for (const Axes axes : {hwc4, chw3}) {
      sweep.to_texture_case(f32, axes, format);
      sweep.to_array_case(format, f32, axes);
    }
  }
  sweep.to_texture_case(f32, hw, Format::rgba8, {.colour_map = ColourMap::viridis}, ", viridis");
  sweep.to_texture_case(f32, hw, Format::rgba8, {.range = auto_range, .colour_map = ColourMap::viridis},
                        ", found range");
  sweep.to_texture_case(f32, hwc3, Format::rgba8, {.exposure = 1, .tone_map = ToneMap::aces, .encode_srgb = true},
                        ", tone-mapped");
  sweep.to_array_case(Format::depth32f, f32, hw);
  sweep.to_array_case(Format::depth32f, f32, hw, {.linear_depth = DepthPlanes{0.1, 100}}, ", linear");
  sweep.video_case("nv12", VideoFormat::nv12);
  sweep.video_case("i420", VideoFormat::i420);
  sweep.video_case("p010", VideoFormat::p010);
  return sweep.points;
}

}  // namespace glferry::bench
