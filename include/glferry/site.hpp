#pragma once

namespace glferry {
namespace detail {

// Weak references bind to the CUDA runtime that the caller links, or to null if there is none.
// They work from any source file, with or without nvcc.
int peek_cuda_error() __asm__("cudaPeekAtLastError") __attribute__((weak));
int take_cuda_error() __asm__("cudaGetLastError") __attribute__((weak));
const char* describe_cuda_error(int) __asm__("cudaGetErrorString") __attribute__((weak));

/// A refused kernel launch shows only in the runtime that made it.
struct CallerRuntime {
  int (*peek_error)() = nullptr;
  int (*take_error)() = nullptr;
  const char* (*describe_error)(int) = nullptr;
};

}  // namespace detail

/// Where a call came from. Functions take one as a defaulted argument; a wrapper can pass its own
/// caller's, so that errors name that line. `file` must outlive what the call returns.
struct Site {
  const char* file = "unknown";
  int line = 0;
  detail::CallerRuntime runtime;

  // Always inlined, so that each shared object refers to its own runtime.
  __attribute__((always_inline)) static Site here(const char* file = __builtin_FILE(),
                                                  int line = __builtin_LINE()) noexcept {
    return {file, line, {detail::peek_cuda_error, detail::take_cuda_error, detail::describe_cuda_error}};
  }
};

}  // namespace glferry
