// A vertex buffer that a kernel changes continuously, on CUDA or on the CPU device.

#define GLFW_INCLUDE_GLCOREARB
#define GL_GLEXT_PROTOTYPES
#include <GLFW/glfw3.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <glferry/glferry.hpp>
#include <iostream>

#include "renderer.hpp"
#include "simulation.hpp"

namespace {

/// Null if there is no display.
GLFWwindow* open_window() {
  if (glfwInit() != GLFW_TRUE) return nullptr;
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  GLFWwindow* window = glfwCreateWindow(Renderer::width, Renderer::height, "glferry", nullptr, nullptr);
  glfwMakeContextCurrent(window);
  return window;
}

/// False once the window is closed.
bool present(GLFWwindow* window, const Renderer& renderer) {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(window, &width, &height);
  renderer.show_in_window(width, height);
  glfwSwapBuffers(window);
  glfwPollEvents();
  return glfwWindowShouldClose(window) == GLFW_FALSE && glfwGetKey(window, GLFW_KEY_ESCAPE) != GLFW_PRESS;
}

void run(std::size_t count, int frames, std::string file) {
  GLFWwindow* window = file.empty() ? open_window() : nullptr;
  const glferry::ContextOptions options{glferry::DeviceChoice::any};
  glferry::Context ferry = window != nullptr ? glferry::Context(options) : glferry::Context::headless(options);
  std::cout << "device: " << ferry.device_name() << "\nGL: " << ferry.gl_renderer()
            << "\ntransport: " << to_string(ferry.transport()) << '\n'
            << std::flush;
  if (window == nullptr && file.empty()) file = "demo.png";
  if (window == nullptr && frames == 0) frames = 30;

  glferry::Buffer<glferry::Float4> particles(ferry, count, "particles");
  ferry.with_cuda(overwrite(particles), scatter);
  const Renderer renderer;
  renderer.draw(particles.gl_name(), count);
  glFinish();

  const auto start = std::chrono::steady_clock::now();
  int drawn = 0;
  do {
    ferry.with_cuda(read_write(particles), advance);
    renderer.draw(particles.gl_name(), count);
  } while (++drawn != frames && (window == nullptr || present(window, renderer)));
  glFinish();
  std::cout << drawn / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
            << " frames a second\n";

  if (file.empty()) return;
  renderer.save_png(file);
  std::cout << "wrote " << file << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  std::size_t count = 1'000'000;
  int frames = 0;
  std::string file;
  CLI::App app("Simulates particles on a strange attractor, and draws them.");
  app.add_option("--count", count, "How many particles")->check(CLI::Range(1, 1'000'000'000));
  app.add_option("--frames", frames, "Stop after this many frames")->check(CLI::PositiveNumber);
  app.add_option("--save", file, "Open no window, and write the last frame to this PNG file");
  CLI11_PARSE(app, argc, argv);
  run(count, frames, file);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
