#include "report/symbols.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <span>
#include <sstream>

#include "report/programs.hpp"

namespace glferry::check {
namespace {

/// The frames at each offset: several where functions were inlined.
using Lines = std::map<Word, std::vector<Frame>>;

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool is_cuda_library(const std::string& module) {
  return starts_with_any(
      module, {"libcudart", "libcufft", "libcublas", "libcurand", "libcusparse", "libcusolver", "libcudnn", "libnpp"});
}

/// Between a program and the driver, or between the system and the program.
bool is_middleman(const std::string& module) {
  return starts_with_any(
      module, {"libcuda.so", "libGL", "libEGL", "libOpenGL", "libglfw", "libglut", "libepoxy", "libSDL", "libglferry",
               "libffi", "_ctypes", "python3", "libpython", "libc.so", "libstdc++", "ld-linux"});
}

bool is_in_header(const Frame& frame) {
  const auto has = [&](const char* part) { return frame.file.find(part) != std::string::npos; };
  return frame.file.starts_with("/usr/include/") || has("/include/glferry/") ||
         (has("/cuda") && has("/include/") && !has("/src/"));
}

bool is_runtime_function(const Frame& frame) {
  std::string_view name = frame.function;
  if (name.starts_with("__cudaLaunchKernel")) name.remove_prefix(2);
  return frame.line == 0 && name.size() > 4 && name.starts_with("cuda") && std::isupper(name[4]) != 0 &&
         name.find('(') == std::string_view::npos;
}

/// nvcc gives each kernel a host function of the same name, which calls the stub.
bool is_host_side_of(const std::string& stub, const Frame& frame) {
  std::string name = frame.function;
  if (const std::size_t scope = name.find("(anonymous namespace)"); scope != std::string::npos)
    name.erase(0, scope + 21);
  name.erase(std::min(name.find_first_of("<("), name.size()));
  name.erase(0, name.find_last_of(": ") + 1);
  return !name.empty() && (stub.find(std::to_string(name.size()) + name) != std::string::npos ||
                           stub.find("stub_" + name) != std::string::npos || stub.ends_with("stub__" + name));
}

void parse_lines(const std::string& output, const std::string& module, Lines& lines) {
  std::istringstream text(output);
  Word offset = 0;
  for (std::string function, place; std::getline(text, function);) {
    if (function.starts_with("0x")) {
      offset = std::strtoull(function.c_str(), nullptr, 16);
      continue;
    }
    std::getline(text, place);
    const std::size_t colon = std::min(place.rfind(':'), place.size() - 1);
    const auto line = static_cast<int>(std::strtol(place.c_str() + colon + 1, nullptr, 10));
    lines[offset].push_back(
        {module, offset, function != "??" ? function : "", line != 0 ? place.substr(0, colon) : "", line});
  }
}

void read_lines(const std::string& module, Lines& lines) {
  constexpr std::size_t at_once = 2000;
  for (auto next = lines.begin(); next != lines.end();) {
    std::vector<std::string> command{"addr2line", "-a", "-f", "-i", "-C", "-e", module};
    for (; next != lines.end() && command.size() < at_once; ++next)
      command.push_back(fmt::format("{:#x}", next->first));
    parse_lines(output_of(command), base_name(module), lines);
  }
}

/// Takes CUDA's own frames off the top, and keeps the name by which they were entered.
std::span<const Frame> take_entry(std::span<const Frame> frames, Stack& stack) {
  std::size_t count = 0;
  for (; count < frames.size() && is_cuda_library(frames[count].module); ++count) {
    if (stack.frames.empty() || stack.frames.back().module != frames[count].module)
      stack.frames.push_back({frames[count].module});
  }
  if (count == 0) {
    const auto entry =
        std::ranges::find_if(frames, [](const Frame& frame) { return frame.line != 0 || is_runtime_function(frame); });
    if (entry != frames.end() && entry->line == 0) count = entry - frames.begin() + 1;
  }
  if (count > 0) stack.entry = frames[count - 1].function;
  if (stack.entry.starts_with("__cudaLaunchKernel")) stack.entry = "cudaLaunchKernel";
  for (const std::string_view suffix : {"_ptsz", "_ptds"}) {
    if (stack.entry.ends_with(suffix)) stack.entry.resize(stack.entry.size() - suffix.size());
  }
  return frames.subspan(count);
}

void tidy(Stack& stack, const std::vector<Frame>& frames) {
  stack.frames.clear();
  std::string stub;
  for (const Frame& frame : take_entry(frames, stack)) {
    const bool is_stub = frame.function.find("__device_stub_") != std::string::npos;
    const bool is_generated =
        is_stub || is_host_side_of(stub, frame) || frame.function.find("__cudaLaunchKernel") != std::string::npos;
    stub = is_stub ? frame.function : "";
    if (is_generated || is_in_header(frame) || frame.function == "_start") continue;
    if (!is_middleman(frame.module) && !is_cuda_library(frame.module)) {
      stack.frames.push_back(frame);
    } else if (stack.frames.empty() || stack.frames.back().module != frame.module) {
      stack.frames.push_back({frame.module});
    }
  }
}

}  // namespace

bool can_find_source_lines() { return !output_of({"addr2line", "--version"}).empty(); }

void find_source_lines(const std::vector<Stack*>& stacks) {
  std::map<std::string, Lines> modules;
  for (const Stack* stack : stacks) {
    for (const Frame& frame : stack->frames) {
      if (!frame.module.empty() && !is_middleman(base_name(frame.module))) modules[frame.module][frame.offset];
    }
  }
  for (auto& [module, lines] : modules) read_lines(module, lines);
  for (Stack* stack : stacks) {
    std::vector<Frame> frames;
    for (Frame frame : stack->frames) {
      const std::vector<Frame>& found = modules[frame.module][frame.offset];
      frames.insert(frames.end(), found.begin(), found.end());
      frame.module = base_name(frame.module);
      if (found.empty()) frames.push_back(frame);
    }
    tidy(*stack, frames);
  }
}

}  // namespace glferry::check
