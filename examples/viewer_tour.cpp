// The viewer, with no GL in sight: a scalar field, and the same numbers as a surface.

#include <CLI/CLI.hpp>
#include <cmath>
#include <glferry/viewer.hpp>
#include <iostream>

using namespace glferry;

namespace {

constexpr int side = 256;

/// Ripples from three sources, as points with the height in y.
std::vector<Float4> ripples(float time) {
  std::vector<Float4> points;
  for (int index = 0; index < side * side; ++index) {
    const int row = index / side;
    const float x = (2.0F * static_cast<float>(index % side) / side) - 1;
    const float z = (2.0F * static_cast<float>(row) / side) - 1;
    float height = 0;
    for (const float angle : {0.0F, 2.1F, 4.2F}) {
      const float distance = std::hypot(x - (0.4F * std::cos(angle)), z - (0.4F * std::sin(angle)));
      height += 0.07F * std::cos((22 * distance) - (4 * time)) * std::exp(-1.6F * distance);
    }
    points.push_back({x, height, z, 1});
  }
  return points;
}

std::vector<int> grid_triangles() {
  std::vector<int> indices;
  for (int at = 0; at < side * (side - 1); ++at) {
    if (at % side < side - 1) indices.insert(indices.end(), {at, at + 1, at + side, at + 1, at + side + 1, at + side});
  }
  return indices;
}

}  // namespace

int main(int argc, char** argv) try {
  int frames = -1;
  std::string file;
  CLI::App app("Shows a field and a mesh. Drag, scroll, and press space.");
  app.add_option("--frames", frames, "Stop after this many frames")->check(CLI::PositiveNumber);
  app.add_option("--save", file, "Open no window, and write the last frame to this PNG file");
  CLI11_PARSE(app, argc, argv);

  Viewer viewer({.title = "Ripples", .device = DeviceChoice::any, .off_screen = !file.empty()});
  if (!viewer.has_window() && frames < 0) frames = 1;
  const std::vector<int> triangles = grid_triangles();
  for (int number = 0; number != frames && viewer.step(); ++number) {
    // Device memory is shown the same way, with ArrayView::device.
    const std::vector<Float4> points = ripples(static_cast<float>(number) / 200);
    const float* heights = &points.front().y;
    viewer.show_image("height", ArrayView::host(heights, {side, side}, {side * sizeof(Float4), sizeof(Float4)}),
                      {.colour_map = ColourMap::magma});
    viewer.show_mesh("surface", ArrayView::host(&points.front().x, {side * side, 4}),
                     ArrayView::host(triangles, {triangles.size() / 3, 3}),
                     {.colours = ArrayView::host(heights, {side * side}, {sizeof(Float4)})});
  }
  if (!viewer.has_window()) viewer.save_png(file.empty() ? "viewer_tour.png" : file);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
