#pragma once

#include "scene.hpp"
// It includes GL's header, which must come with its prototypes.
#include <cuda.h>
#include <cudaGL.h>

// Scenarios that use only these parts of the driver API also run on mock_driver.cpp.
namespace glferry::test {

/// Makes the primary context current on this thread.
inline void start_cuda() {
  CUcontext context = nullptr;
  must(cuInit(0));
  must(cuDevicePrimaryCtxRetain(&context, 0));
  must(cuCtxSetCurrent(context));
}

/// It takes two pointers, and does nothing.
inline CUfunction load_kernel() {
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  must(cuModuleLoadData(
      &module, ".version 7.0\n.target sm_75\n.address_size 64\n.entry touch(.param .u64 a, .param .u64 b) { ret; }"));
  must(cuModuleGetFunction(&kernel, module, "touch"));
  return kernel;
}

class Shared {
 public:
  explicit Shared(GLuint object, GLenum target = GL_BUFFER) : name(object) {
    start_cuda();
    must(target == GL_BUFFER ? cuGraphicsGLRegisterBuffer(&resource, name, 0)
                             : cuGraphicsGLRegisterImage(&resource, name, target, 0));
  }

  void map() { must(cuGraphicsMapResources(1, &resource, nullptr)); }
  void unmap() { must(cuGraphicsUnmapResources(1, &resource, nullptr)); }
  [[nodiscard]] CUdeviceptr pointer() const {
    CUdeviceptr address = 0;
    std::size_t size = 0;
    must(cuGraphicsResourceGetMappedPointer(&address, &size, resource));
    return address;
  }

  GLuint name;
  CUgraphicsResource resource = nullptr;
};

}  // namespace glferry::test
