#include "gl_tools.hpp"

#ifndef __clang_analyzer__  // stb is not ours to analyse.
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#endif
#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <glferry/error.hpp>

namespace glferry::viewer_detail {
namespace {

GLuint link(std::initializer_list<std::pair<GLenum, const std::string*>> stages) {
  const GLuint program = glCreateProgram();
  std::array<char, 1024> log{};
  for (const auto& [stage, source] : stages) {
    const GLuint shader = glCreateShader(stage);
    const std::array texts{"#version 450\n", source->c_str()};
    glShaderSource(shader, texts.size(), texts.data(), nullptr);
    glCompileShader(shader);
    if (log[0] == '\0') glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    glAttachShader(program, shader);
    glDeleteShader(shader);
  }
  glLinkProgram(program);
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) return program;
  throw Error(ErrorCode::unsupported, "a shader did not compile", "create_program", Site::here(), log.data(),
              "Use a driver with GL 4.5.");
}

}  // namespace

GLuint create_program(const std::string& vertex, const std::string& fragment) {
  return link({{GL_VERTEX_SHADER, &vertex}, {GL_FRAGMENT_SHADER, &fragment}});
}

GLuint create_compute_program(const std::string& source) { return link({{GL_COMPUTE_SHADER, &source}}); }

Canvas::Canvas(int width, int height, GLenum format) : width_(width), height_(height) {
  glCreateTextures(GL_TEXTURE_2D, 1, &texture_);
  glTextureStorage2D(texture_, 1, format, width, height);
  glCreateRenderbuffers(1, &depth_);
  glNamedRenderbufferStorage(depth_, GL_DEPTH_COMPONENT24, width, height);
  glCreateFramebuffers(1, &framebuffer_);
  glNamedFramebufferTexture(framebuffer_, GL_COLOR_ATTACHMENT0, texture_, 0);
  glNamedFramebufferRenderbuffer(framebuffer_, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depth_);
}

Canvas::~Canvas() {
  glDeleteFramebuffers(1, &framebuffer_);
  glDeleteRenderbuffers(1, &depth_);
  glDeleteTextures(1, &texture_);
}

Picture Canvas::read() const {
  const std::ptrdiff_t row = std::ptrdiff_t{3} * width_;
  Picture picture{width_, height_, std::vector<std::uint8_t>(static_cast<std::size_t>(row * height_))};
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glGetTextureImage(texture_, 0, GL_RGB, GL_UNSIGNED_BYTE, static_cast<GLsizei>(picture.rgb.size()),
                    picture.rgb.data());
  for (auto top = picture.rgb.begin(), bottom = picture.rgb.end() - row; top < bottom; top += row, bottom -= row)
    std::swap_ranges(top, top + row, bottom);
  return picture;
}

// stb's own file writer does not notice a full disk.
bool write_png(const Picture& picture, const std::string& file) {
  std::ofstream out(file, std::ios::binary);
  const auto append = [](void* stream, void* data, int size) {
    static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(data), size);
  };
  return stbi_write_png_to_func(append, &out, picture.width, picture.height, 3, picture.rgb.data(), 0) != 0 &&
         out.flush();
}

}  // namespace glferry::viewer_detail
