#include "scene.hpp"

#define EGL_NO_X11
#include <EGL/egl.h>
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <cstdio>
#include <cstdlib>

namespace glferry::test {
namespace {

std::map<std::string, Scenario>& scenarios() {
  static std::map<std::string, Scenario> all;
  return all;
}

}  // namespace

bool add_scenario(const char* name, Scenario scenario) noexcept { return scenarios().emplace(name, scenario).second; }

void must(int result) {
  if (result == 0) return;
  std::fprintf(stderr, "a call that had to work returned %d\n", result);
  std::_Exit(3);
}

GLuint Scene::buffer(std::size_t size) {
  GLuint name = 0;
  glCreateBuffers(1, &name);
  if (size > 0) glNamedBufferData(name, static_cast<GLsizeiptr>(size), nullptr, GL_DYNAMIC_DRAW);
  glObjectLabel(GL_BUFFER, name, -1, "points");
  return name;
}

GLuint Scene::texture(GLenum format) {
  GLuint name = 0;
  glCreateTextures(GL_TEXTURE_2D, 1, &name);
  if (format != GL_NONE) glTextureStorage2D(name, 1, format, side, side);
  glObjectLabel(GL_TEXTURE, name, -1, "picture");
  return name;
}

void Scene::draw(GLuint buffer) const {
  points_.use();
  glBindBuffer(GL_ARRAY_BUFFER, buffer);
  glVertexAttribPointer(0, 4, GL_UNSIGNED_BYTE, GL_TRUE, 0, nullptr);
  glEnableVertexAttribArray(0);
  glDrawArrays(GL_POINTS, 0, 4);
}

void Scene::swap() {
  if (eglGetCurrentContext() != EGL_NO_CONTEXT) {
    eglSwapBuffers(eglGetCurrentDisplay(), EGL_NO_SURFACE);
  } else {
    glfwSwapBuffers(glfwGetCurrentContext());
  }
}

}  // namespace glferry::test

int main(int argc, char** argv) {
  using namespace glferry::test;
  const auto scenario = scenarios().find(argc == 3 ? argv[1] : "");
  if (scenario == scenarios().end()) {
    std::fprintf(stderr, "usage: %s SCENARIO wrong|right\n", argv[0]);
    return 2;
  }
  // Never destroyed, since some scenarios end its context.
  static Scene& scene = *new Scene;
  scenario->second(scene, argv[2] == std::string("wrong"));
}
