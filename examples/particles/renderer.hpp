#pragma once

#include <cstddef>
#include <string>

/// Plain GL: adds up the particles' light in a float target, and tone-maps that into a picture.
/// Its objects go with the GL context.
class Renderer {
 public:
  static constexpr int width = 1280;
  static constexpr int height = 720;

  Renderer();

  void draw(unsigned vertex_buffer, std::size_t count) const;
  void show_in_window(int window_width, int window_height) const;
  void save_png(const std::string& file) const;

 private:
  struct Target {
    unsigned texture = 0;
    unsigned framebuffer = 0;
  };

  static Target create_target(unsigned format);

  Target light_;
  Target picture_;
  unsigned vertex_array_ = 0;
  unsigned add_light_;
  unsigned tone_map_;
};
