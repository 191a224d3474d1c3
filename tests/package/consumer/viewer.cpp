#include <array>
#include <glferry/viewer.hpp>

int main() {
  glferry::Viewer viewer({.width = 1, .height = 1, .device = glferry::DeviceChoice::any, .off_screen = true});
  const std::array<std::uint8_t, 3> colour{10, 20, 30};
  viewer.show_image("", glferry::ArrayView::host(colour, {1, 1, 3}), {.layout = glferry::Layout::hwc});
  return viewer.picture().rgb == std::vector<std::uint8_t>(colour.begin(), colour.end()) ? 0 : 1;
}
