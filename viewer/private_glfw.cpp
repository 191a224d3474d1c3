#include "private_glfw.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <span>
#include <string>
#include <vector>

extern "C" const char glferry_glfw_image[];
extern "C" const char glferry_glfw_image_end[];

namespace glferry::viewer_detail {
namespace {

/// With no name, the copy is never given to a program that asks for GLFW. As a symbolic library,
/// its calls to itself never reach the program's. One changed tag does both.
void make_private(std::vector<char>& image) {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(image.data());
  for (const Elf64_Phdr& segment :
       std::span(reinterpret_cast<const Elf64_Phdr*>(&image.at(header->e_phoff)), header->e_phnum)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    for (Elf64_Dyn& entry :
         std::span(reinterpret_cast<Elf64_Dyn*>(&image.at(segment.p_offset)), segment.p_filesz / sizeof(Elf64_Dyn))) {
      if (entry.d_tag == DT_SONAME) entry.d_tag = DT_SYMBOLIC;
    }
  }
}

void* load_copy() {
  std::vector<char> image(glferry_glfw_image, glferry_glfw_image_end);
  make_private(image);
  // It stays open: the loader knows a library by its path, which a later file must not get.
  const int file = memfd_create("glferry-glfw", MFD_CLOEXEC);
  if (file < 0 || write(file, image.data(), image.size()) != std::ssize(image)) return nullptr;
  return dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW | RTLD_LOCAL);
}

}  // namespace

const Glfw* Glfw::get() {
  static Glfw glfw;
  static bool started = false;
  if (started) return &glfw;
  if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr) return nullptr;
  static void* const library = load_copy();
  if (library == nullptr) return nullptr;
#define GLFERRY_LOAD(name) glfw.name = reinterpret_cast<decltype(glfw.name)>(dlsym(library, "glfw" #name));
  GLFERRY_GLFW_FUNCTIONS(GLFERRY_LOAD)
  GLFERRY_LOAD(GetX11Display)
  GLFERRY_LOAD(GetX11Window)
#undef GLFERRY_LOAD
  started = glfw.Init() == GLFW_TRUE;
  return started ? &glfw : nullptr;
}

}  // namespace glferry::viewer_detail
