#include "intercept/python_frames.hpp"

#include <algorithm>
#include <array>

// Python's stable interface. The symbols are null in a program that is not Python.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
#pragma GCC visibility push(default)
[[gnu::weak]] int Py_IsInitialized();
[[gnu::weak]] void* PyGILState_GetThisThreadState();
[[gnu::weak]] int PyGILState_Check();
[[gnu::weak]] int PyGILState_Ensure();
[[gnu::weak]] void PyGILState_Release(int state);
[[gnu::weak]] void* PyThreadState_GetFrame(void* thread);
[[gnu::weak]] void* PyFrame_GetBack(void* frame);
[[gnu::weak]] void* PyFrame_GetCode(void* frame);
[[gnu::weak]] int PyFrame_GetLineNumber(void* frame);
[[gnu::weak]] void* PyObject_GetAttrString(void* object, const char* name);
[[gnu::weak]] void* PyUnicode_EncodeFSDefault(void* text);
[[gnu::weak]] const char* PyBytes_AsString(void* bytes);
[[gnu::weak]] void PyErr_Fetch(void** type, void** value, void** traceback);
[[gnu::weak]] void PyErr_Restore(void* type, void* value, void* traceback);
[[gnu::weak]] void Py_DecRef(void* object);
#pragma GCC visibility pop
}
// NOLINTEND(readability-identifier-naming)

namespace glferry::check {
namespace {

constexpr std::size_t deepest = 6;

std::string text_of(void* object, const char* attribute) {
  void* value = PyObject_GetAttrString(object, attribute);
  void* bytes = value != nullptr ? PyUnicode_EncodeFSDefault(value) : nullptr;
  std::string text = bytes != nullptr ? PyBytes_AsString(bytes) : "";
  Py_DecRef(bytes);
  Py_DecRef(value);
  return text;
}

}  // namespace

bool comes_straight_from_python(const std::vector<Frame>& native_frames) {
  const auto has = [](const Frame& frame, const char* part) { return frame.module.find(part) != std::string::npos; };
  const auto caller =
      std::ranges::find_if(native_frames, [&](const Frame& frame) { return !has(frame, "/libcudart"); });
  constexpr std::array bindings{"/libffi",         "/_ctypes", "/_cffi",   "/cuda/bindings/",
                                "/cupy_backends/", "/pycuda/", "/libtorch"};
  return caller != native_frames.end() &&
         std::ranges::any_of(bindings, [&](const char* part) { return has(*caller, part); });
}

std::vector<Frame> python_frames(bool may_wait) {
  if (PyThreadState_GetFrame == nullptr || Py_IsInitialized() == 0) return {};
  void* thread = PyGILState_GetThisThreadState();
  if (thread == nullptr || (!may_wait && PyGILState_Check() == 0)) return {};

  const int lock = PyGILState_Ensure();
  std::array<void*, 3> error{};
  PyErr_Fetch(error.data(), &error[1], &error[2]);
  std::vector<Frame> frames;
  void* frame = PyThreadState_GetFrame(thread);
  while (frame != nullptr && frames.size() < deepest) {
    void* code = PyFrame_GetCode(frame);
    frames.push_back({.function = text_of(code, "co_name"),
                      .file = text_of(code, "co_filename"),
                      .line = PyFrame_GetLineNumber(frame)});
    Py_DecRef(code);
    void* outer = PyFrame_GetBack(frame);
    Py_DecRef(frame);
    frame = outer;
  }
  Py_DecRef(frame);
  PyErr_Restore(error[0], error[1], error[2]);
  PyGILState_Release(lock);
  return frames;
}

}  // namespace glferry::check
