#include "renderer.hpp"

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

#include <stdexcept>
#include <vector>

namespace {

constexpr const char* particle_vertex = R"(#version 450
layout(location = 0) in vec4 particle;
layout(location = 0) uniform float brightness;
out vec3 light;
void main() {
  vec3 p = particle.xyz - vec3(0, 0, 0.55);
  p.yz = mat2(0.42, 0.91, 0.91, -0.42) * p.yz;
  p.xy = mat2(0.94, -0.34, 0.34, 0.94) * p.xy;
  gl_Position = vec4(p.x * 9 / 16, p.y, 0, 1.62 + 0.2 * p.z);
  float speed = smoothstep(0.5, 5.5, particle.w);
  light = brightness * (speed < 0.5 ? mix(vec3(1, 0.45, 0.08), vec3(0.8, 0.1, 0.45), 2 * speed)
                                    : mix(vec3(0.8, 0.1, 0.45), vec3(0.05, 0.45, 1), 2 * speed - 1));
})";

constexpr const char* particle_fragment = R"(#version 450
in vec3 light;
out vec4 colour;
void main() { colour = vec4(light, 0); })";

constexpr const char* screen_vertex = R"(#version 450
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); })";

constexpr const char* screen_fragment = R"(#version 450
uniform sampler2D light;
out vec4 colour;
void main() {
  vec3 sum = texelFetch(light, ivec2(gl_FragCoord), 0).rgb + vec3(0.002, 0.002, 0.005);
  colour = vec4(pow(sum / (1 + sum), vec3(1 / 2.2)), 1);
})";

GLuint create_program(const char* vertex, const char* fragment) {
  const GLuint program = glCreateProgram();
  for (const auto& [stage, source] : {std::pair{GL_VERTEX_SHADER, vertex}, {GL_FRAGMENT_SHADER, fragment}}) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked == GL_FALSE) throw std::runtime_error("the demo's shaders need GL 4.5");
  return program;
}

}  // namespace

Renderer::Target Renderer::create_target(unsigned format) {
  Target target;
  glCreateTextures(GL_TEXTURE_2D, 1, &target.texture);
  glTextureStorage2D(target.texture, 1, format, width, height);
  glCreateFramebuffers(1, &target.framebuffer);
  glNamedFramebufferTexture(target.framebuffer, GL_COLOR_ATTACHMENT0, target.texture, 0);
  return target;
}

Renderer::Renderer()
    : light_(create_target(GL_RGBA16F)),
      picture_(create_target(GL_RGBA8)),
      add_light_(create_program(particle_vertex, particle_fragment)),
      tone_map_(create_program(screen_vertex, screen_fragment)) {
  glCreateVertexArrays(1, &vertex_array_);
  glEnableVertexArrayAttrib(vertex_array_, 0);
  glBindVertexArray(vertex_array_);
  glViewport(0, 0, width, height);
  glBlendFunc(GL_ONE, GL_ONE);
}

void Renderer::draw(unsigned vertex_buffer, std::size_t count) const {
  glBindFramebuffer(GL_FRAMEBUFFER, light_.framebuffer);
  glClear(GL_COLOR_BUFFER_BIT);
  glEnable(GL_BLEND);
  glUseProgram(add_light_);
  glUniform1f(0, 140'000.0F / static_cast<float>(count));
  glVertexArrayVertexBuffer(vertex_array_, 0, vertex_buffer, 0, 4 * sizeof(float));
  glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(count));

  glBindFramebuffer(GL_FRAMEBUFFER, picture_.framebuffer);
  glDisable(GL_BLEND);
  glUseProgram(tone_map_);
  glBindTextureUnit(0, light_.texture);
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

void Renderer::show_in_window(int window_width, int window_height) const {
  glBlitNamedFramebuffer(picture_.framebuffer, 0, 0, 0, width, height, 0, 0, window_width, window_height,
                         GL_COLOR_BUFFER_BIT, GL_LINEAR);
}

void Renderer::save_png(const std::string& file) const {
  std::vector<unsigned char> pixels(std::size_t{3} * width * height);
  glGetTextureImage(picture_.texture, 0, GL_RGB, GL_UNSIGNED_BYTE, static_cast<GLsizei>(pixels.size()), pixels.data());
  stbi_flip_vertically_on_write(1);
  if (stbi_write_png(file.c_str(), width, height, 3, pixels.data(), 0) == 0)
    throw std::runtime_error("cannot write " + file);
}
