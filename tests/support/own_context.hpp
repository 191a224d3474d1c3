#pragma once

#include <cuda.h>
#include <dlfcn.h>
#include <gtest/gtest.h>

#define GLFERRY_TEXT(name) #name
/// A driver function. The tests must start on machines with no libcuda to link.
#define DRIVER(name) reinterpret_cast<decltype(&name)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), GLFERRY_TEXT(name)))

namespace glferry::test {

/// A CUDA context of the program's own, current until it goes.
class OwnContext {
 public:
  OwnContext() {
#if CUDA_VERSION >= 13000
    EXPECT_EQ(DRIVER(cuCtxCreate)(&context_, nullptr, 0, 0), CUDA_SUCCESS);
#else
    EXPECT_EQ(DRIVER(cuCtxCreate)(&context_, 0, 0), CUDA_SUCCESS);
#endif
  }
  OwnContext(const OwnContext&) = delete;
  OwnContext& operator=(const OwnContext&) = delete;
  ~OwnContext() { EXPECT_EQ(DRIVER(cuCtxDestroy)(context_), CUDA_SUCCESS); }

  [[nodiscard]] CUcontext get() const { return context_; }

 private:
  CUcontext context_ = nullptr;
};

}  // namespace glferry::test
