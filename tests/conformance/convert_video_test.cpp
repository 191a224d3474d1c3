#include <array>
#include <cstring>
#include <sstream>

#include "support/ffmpeg_bars.hpp"
#include "support/fixture.hpp"
#include "support/texels.hpp"

namespace glferry::test {
namespace {

struct Bar {
  std::array<int, 3> yuv;
  std::array<int, 3> rgb;
};

using Bars = std::array<Bar, 11>;

/// Blocks of 2 x 2 pixels, whose colours change along both axes.
const Bar& bar_at(const Bars& bars, int x, int y) { return bars.at(((x / 2) + (3 * (y / 2))) % bars.size()); }

/// The planes one after another, with `padding` bytes behind each row of luma.
Bytes encode(const Bars& bars, VideoFrame& video, int padding) {
  const int size = video.format == VideoFormat::p010 ? 2 : 1;
  const bool planar = video.format == VideoFormat::i420;
  const int across = (video.width + 1) / 2;
  const int down = (video.height + 1) / 2;
  const int pitch = padding == 0 ? video.width * size : (2 * across * size) + padding;
  const int chroma_pitch = (padding == 0 ? 2 * across * size : pitch) / (planar ? 2 : 1);
  video.planes[0].pitch = padding == 0 ? 0 : pitch;

  Bytes bytes((pitch * video.height) + (chroma_pitch * down * (planar ? 2 : 1)));
  const auto put = [&](int offset, int sample) {
    const auto stored = static_cast<std::uint16_t>(size == 2 ? sample << 6 : sample);
    std::memcpy(&bytes.at(offset), &stored, size);
  };
  for (int y = 0; y < video.height; ++y) {
    for (int x = 0; x < video.width; ++x) {
      const auto [luma, u, v] = bar_at(bars, x, y).yuv;
      const int chroma = (pitch * video.height) + (y / 2 * chroma_pitch) + (x / 2 * (planar ? 1 : 2 * size));
      put((y * pitch) + (x * size), luma);
      put(chroma, u);
      put(chroma + (planar ? chroma_pitch * down : size), v);
    }
  }
  return bytes;
}

void expect_as_ffmpeg(Context& ferry, const Bars& bars, VideoFrame video, int padding) {
  const ArrayMemory memory(ferry, video.memory, encode(bars, video, padding));
  video.planes[0].data = memory.data();
  Texture texture(ferry, {video.width, video.height});
  const bool flip = padding != 0;
  to_texture(video, texture, {.flip = flip});
  const auto texels = texture.download<UChar4>();
  int worst = 0;
  for (int y = 0; y < video.height; ++y) {
    for (int x = 0; x < video.width; ++x) {
      const UChar4 seen = texels.at(((flip ? video.height - 1 - y : y) * video.width) + x);
      const auto [red, green, blue] = bar_at(bars, x, y).rgb;
      worst =
          std::max({worst, std::abs(seen.x - red), std::abs(seen.y - green), std::abs(seen.z - blue), 255 - seen.w});
    }
  }
  EXPECT_LE(worst, 2) << "format " << static_cast<int>(video.format) << ", width " << video.width << ", padding "
                      << padding;
}

TEST_P(Conformance, VideoAgreesWithFfmpegOnTheColourBars) {
  std::istringstream table(ffmpeg_bars);
  int entries = 0;
  std::string matrix;
  std::string range;
  for (int depth = 0; table >> matrix >> range >> depth; ++entries) {
    SCOPED_TRACE(testing::Message() << matrix << " " << range);
    Bars bars{};
    for (Bar& bar : bars) table >> bar.yuv[0] >> bar.yuv[1] >> bar.yuv[2] >> bar.rgb[0] >> bar.rgb[1] >> bar.rgb[2];
    VideoFrame video{.memory = static_cast<Memory>(entries % 3),
                     .range = range == "full" ? VideoRange::full : VideoRange::limited};
    if (matrix != "bt709") video.matrix = matrix == "bt601" ? VideoMatrix::bt601 : VideoMatrix::bt2020;
    for (const VideoFormat format :
         depth == 10 ? std::vector{VideoFormat::p010} : std::vector{VideoFormat::nv12, VideoFormat::i420}) {
      for (const auto& [width, height, padding] : {std::array{160, 10, 0}, {160, 10, 32}, {37, 9, 0}, {38, 9, 4}}) {
        video.format = format;
        video.width = width;
        video.height = height;
        expect_as_ffmpeg(ferry(), bars, video, padding);
      }
    }
  }
  EXPECT_EQ(entries, 12);
}

TEST_P(Conformance, BadVideoIsNamed) {
  Texture texture(ferry(), {8, 4}, "film");
  const Bytes bytes(48);
  const auto show = [&](int width, std::int64_t pitch) {
    to_texture(VideoFrame{VideoFormat::nv12, width, 4, Memory::host, {{{bytes.data(), pitch}}}}, texture);
  };
  expect_error(ErrorCode::invalid_argument, {"\"film\"", "pitch of 7"}, [&] { show(8, 7); });
  expect_error(ErrorCode::invalid_argument, {"6 wide"}, [&] { show(6, 0); });
  expect_error(ErrorCode::invalid_argument, {"null"},
               [&] { to_texture(VideoFrame{VideoFormat::nv12, 8, 4}, texture); });
}

}  // namespace
}  // namespace glferry::test
