#pragma once

/// Marks what the shared library exports.
#define GLFERRY_API __attribute__((visibility("default")))

/// Marks a function or lambda that runs on both CUDA and the CPU device.
#ifdef __CUDACC__
#define GLFERRY_HOST_DEVICE __host__ __device__
#else
#define GLFERRY_HOST_DEVICE
#endif

// The types behind CUDA's handles, so that these headers need no toolkit.
struct CUstream_st;
struct CUctx_st;
struct cudaArray;

namespace glferry {

/// A `GLuint` that names a buffer, texture or renderbuffer.
using GlName = unsigned int;

/// The version of the loaded library, such as "0.1.0".
GLFERRY_API const char* version() noexcept;

}  // namespace glferry
