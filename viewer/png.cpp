#include "png.hpp"

#ifndef __clang_analyzer__  // stb is not ours to analyse.
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#endif
#include <stb_image_write.h>

#include <cstring>
#include <fstream>

namespace glferry::viewer_detail {

// stb's own file writer does not notice a full disk.
void write_png(const Picture& picture, const std::string& file, const char* call, const Site& site) {
  std::ofstream out(file, std::ios::binary);
  const auto append = [](void* stream, void* data, int size) {
    static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(data), size);
  };
  if (out && stbi_write_png_to_func(append, &out, picture.width, picture.height, 3, picture.rgb.data(), 0) != 0 &&
      out.flush())
    return;
  throw Error(ErrorCode::invalid_argument, "a picture could not be saved", call, site,
              '"' + file + "\" cannot be written: " + std::strerror(errno) + '.',
              "Check that its folder exists and has room.");
}

}  // namespace glferry::viewer_detail
