#include <fmt/format.h>

#include <cmath>
#include <glferry/viewer.hpp>

#include "cases.hpp"
#include "classic.hpp"

namespace glferry::bench {
namespace {

constexpr int side = 512;

/// Whether the window shows the first three bytes of each word of the pattern.
bool shows_pattern(const Picture& picture, Word seed) {
  if (picture.width != side || picture.height != side) return false;
  for (std::size_t byte = 0; byte < picture.rgb.size(); ++byte) {
    if (picture.rgb[byte] != ((test::pattern(byte / 3, seed) >> (8 * (byte % 3))) & 255U)) return false;
  }
  return true;
}

/// A spiral galaxy, with x, y and z for each star.
std::vector<float> stars(std::size_t count) {
  std::vector<float> positions;
  positions.reserve(3 * count);
  for (std::size_t index = 0; index < count; ++index) {
    const auto random = [index](Word seed) {
      return static_cast<float>(test::pattern(test::pattern(index, seed), 0)) / 0x1p32F;
    };
    const float radius = random(1);
    const float angle = (6 * radius) + (index % 2 == 0 ? 0 : 3.14F) + random(2);
    positions.insert(positions.end(), {radius * std::cos(angle), 0.05F * random(3), radius * std::sin(angle)});
  }
  return positions;
}

}  // namespace

std::optional<Row> viewer_open() {
  constexpr std::size_t words = std::size_t{side} * side;
  const auto state = device_array<Word>(words);
  const auto stream = create_stream();
  Viewer viewer({.width = side, .height = side});
  if (!viewer.has_window()) return std::nullopt;
  const ArrayView image =
      ArrayView::device(reinterpret_cast<const std::uint8_t*>(state.get()), {side, side, 3}, {4 * side, 4, 1});

  Word seed = 0;
  Word last_shown = 0;
  const auto simulation = [&](std::string name, std::function<bool(bool last)> shows) {
    return Contender{std::move(name), [&, shows = std::move(shows)](const Pass& pass) {
                       for (Word index = 0; index < pass.frames && viewer.step(); ++index) {
                         simulate_step(state.get(), words, ++seed, stream.get());
                         if (!shows(index + 1 == pass.frames)) continue;
                         viewer.show_image("", image, {}, stream.get());
                         last_shown = seed;
                       }
                       must(cudaStreamSynchronize(stream.get()));
                     }};
  };
  Row row = measure({simulation("glferry, with wants_frame", [&](bool last) { return last || viewer.wants_frame(); }),
                     simulation("nothing shown", [](bool /*last*/) { return false; }),
                     simulation("glferry, showing each step", [](bool /*last*/) { return true; })},
                    1500, [&] { return shows_pattern(viewer.picture(), last_shown) ? 0 : 1; });
  row.remark =
      fmt::format("showing each step keeps {:.1f}% of the rate", 100 * row.timings[1].median / row.timings[2].median);
  return row;
}

std::optional<Row> viewer_points() {
  constexpr std::size_t count = 10'000'000;
  std::vector<float> host = stars(count);
  const auto device = device_array<float>(host.size());
  must(cudaMemcpy(device.get(), host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice));
  Viewer viewer;
  if (!viewer.has_window()) return std::nullopt;

  const GeometryStyle style{.point_size = 1};
  viewer.show_points("", ArrayView::host(host, {count, 3}), style);
  const Picture expected = viewer.picture();
  const auto snapshots = [&](std::string name, std::function<ArrayView()> positions) {
    return Contender{std::move(name), [&, positions = std::move(positions)](const Pass& pass) {
                       for (Word index = 0; index < pass.frames; ++index) viewer.show_points("", positions(), style);
                       must(cudaDeviceSynchronize());
                     }};
  };
  const auto through_host = [&] {
    must(cudaMemcpy(host.data(), device.get(), host.size() * sizeof(float), cudaMemcpyDeviceToHost));
    return ArrayView::host(host, {count, 3});
  };
  const bool is_blank = std::ranges::count(expected.rgb, 255) < 10'000;
  Row row = measure({snapshots("glferry", [&] { return ArrayView::device(device.get(), {count, 3}); }),
                     snapshots("through the host", through_host)},
                    4, [&] { return is_blank || viewer.picture().rgb != expected.rgb ? 1 : 0; });
  row.remark =
      fmt::format("on the {} transport; drawing a picture and reading it back takes {:.0f} us",
                  to_string(viewer.context().transport()), microseconds_of([&] { std::ignore = viewer.picture(); }));
  return row;
}

}  // namespace glferry::bench
