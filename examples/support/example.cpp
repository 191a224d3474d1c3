#include "example.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <iostream>

#include "png.hpp"

namespace example {
namespace {

GLuint picture_framebuffer = 0;

struct Options {
  int frames = 0;
  std::string file;
  bool check = false;
};

/// Null if there is no display.
GLFWwindow* open_window() {
  if (glfwInit() != GLFW_TRUE) return nullptr;
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  GLFWwindow* window = glfwCreateWindow(width, height, "glferry", nullptr, nullptr);
  glfwMakeContextCurrent(window);
  return window;
}

/// False once the window is closed.
bool present(GLFWwindow* window) {
  int across = 0;
  int down = 0;
  glfwGetFramebufferSize(window, &across, &down);
  glBlitNamedFramebuffer(target(), 0, 0, 0, width, height, 0, 0, across, down, GL_COLOR_BUFFER_BIT, GL_LINEAR);
  glfwSwapBuffers(window);
  glfwPollEvents();
  return glfwWindowShouldClose(window) == GLFW_FALSE && glfwGetKey(window, GLFW_KEY_ESCAPE) != GLFW_PRESS;
}

/// Returns the last frame's number. The first frame, which compiles shaders, is not timed.
int play(Scene& scene, GLFWwindow* window, int frames) {
  auto start = std::chrono::steady_clock::now();
  for (int number = 0;; ++number) {
    glBindFramebuffer(GL_FRAMEBUFFER, target());
    glViewport(0, 0, width, height);
    scene.frame(number);
    const bool last = (window != nullptr && !present(window)) || number + 1 == frames;
    if (number != 0 && !last) continue;
    glFinish();
    const auto now = std::chrono::steady_clock::now();
    if (last) {
      std::cout << std::max(number, 1) / std::chrono::duration<double>(now - start).count() << " frames a second\n";
      return number;
    }
    start = now;
  }
}

}  // namespace

GLuint target() { return picture_framebuffer; }

int run(int argc, char** argv, const About& about,
        const std::function<std::unique_ptr<Scene>(glferry::Context&)>& create) try {
  Options options;
  CLI::App app(about.description);
  app.add_option("--frames", options.frames, "Stop after this many frames")->check(CLI::PositiveNumber);
  app.add_option("--save", options.file, "Open no window, and write the last frame to this PNG file");
  app.add_flag("--check", options.check, "Open no window, and test the last frame's numbers");
  CLI11_PARSE(app, argc, argv);

  GLFWwindow* window = options.file.empty() && !options.check ? open_window() : nullptr;
  if (window == nullptr && options.frames == 0) options.frames = 30;
  if (window == nullptr && options.file.empty() && !options.check) {
    options.file =
        about.picture != nullptr ? about.picture : std::filesystem::path(argv[0]).filename().string() + ".png";
  }
  glferry::Context ferry =
      window != nullptr ? glferry::Context({about.device}) : glferry::Context::headless({about.device});
  std::cout << "device: " << ferry.device_name() << "\nGL: " << ferry.gl_renderer()
            << "\ntransport: " << to_string(ferry.transport()) << '\n'
            << std::flush;

  glferry::viewer_detail::load_gl_functions();
  const Canvas picture(width, height);
  picture_framebuffer = picture.framebuffer();
  GLuint vertex_array = 0;
  glCreateVertexArrays(1, &vertex_array);
  glBindVertexArray(vertex_array);
  const std::unique_ptr<Scene> scene = create(ferry);
  const int last = play(*scene, window, options.frames);

  if (!options.file.empty()) {
    glferry::viewer_detail::write_png(picture.read(), options.file, "--save");
    std::cout << "wrote " << options.file << '\n';
  }
  if (options.check) {
    scene->check(last);
    expect(glGetError() == GL_NO_ERROR, "GL reports no error");
    std::cout << "its numbers are right\n";
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void expect(bool condition, const char* what) {
  if (!condition) throw std::runtime_error(std::string("it is not true that ") + what);
}

void expect_near(double seen, double expected, double tolerance, const char* what) {
  if (std::abs(seen - expected) <= tolerance) return;
  throw std::runtime_error(std::string(what) + " is " + std::to_string(seen) + ", and should be " +
                           std::to_string(expected));
}

void Glow::begin() const {
  glBindFramebuffer(GL_FRAMEBUFFER, light_.framebuffer());
  glClear(GL_COLOR_BUFFER_BIT);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE);
}

void Glow::finish() const {
  glBindFramebuffer(GL_FRAMEBUFFER, target());
  glDisable(GL_BLEND);
  glUseProgram(tone_map_);
  glBindTextureUnit(0, light_.texture());
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace example
