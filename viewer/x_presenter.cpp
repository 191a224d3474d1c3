#include "x_presenter.hpp"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <dlfcn.h>

#include <array>
#include <cstdlib>

// GLFW has loaded Xlib, which a machine with no display need not have.
#define GLFERRY_XLIB(name) reinterpret_cast<decltype(&::name)>(dlsym(xlib, #name))

namespace glferry::viewer_detail {

bool can_put_pictures(const Glfw& glfw) { return glfw.GetX11Display != nullptr && glfw.GetX11Display() != nullptr; }

void put_picture(const Glfw& glfw, GLFWwindow* window, const Picture& picture) {
  static void* const xlib = dlopen("libX11.so.6", RTLD_NOW);
  auto* display = static_cast<Display*>(glfw.GetX11Display());
  const int screen = DefaultScreen(display);
  Visual* visual = DefaultVisual(display, screen);
  const std::unique_ptr<XImage, int (*)(XImage*)> image(
      GLFERRY_XLIB(XCreateImage)(display, visual, DefaultDepth(display, screen), ZPixmap, 0, nullptr, picture.width,
                                 picture.height, 32, 0),
      [](XImage* done) { return XDestroyImage(done); });
  if (image) image->data = static_cast<char*>(std::calloc(picture.height, image->bytes_per_line));
  if (!image || image->data == nullptr) throw std::bad_alloc();

  std::array<std::array<unsigned long, 256>, 3> bits{};
  for (std::size_t channel = 0; const unsigned long mask : {visual->red_mask, visual->green_mask, visual->blue_mask}) {
    for (unsigned long value = 0; value < 256; ++value) bits.at(channel)[value] = (value * mask / 255) & mask;
    ++channel;
  }
  const std::uint8_t* rgb = picture.rgb.data();
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x, rgb += 3)
      XPutPixel(image.get(), x, y, bits[0][rgb[0]] | bits[1][rgb[1]] | bits[2][rgb[2]]);
  }
  GLFERRY_XLIB(XPutImage)(display, glfw.GetX11Window(window), DefaultGC(display, screen), image.get(), 0, 0, 0, 0,
                          picture.width, picture.height);
  GLFERRY_XLIB(XFlush)(display);
}

}  // namespace glferry::viewer_detail
