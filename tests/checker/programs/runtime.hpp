#pragma once

#include "scene.hpp"
// It includes GL's header, which must come with its prototypes.
#include <cuda_gl_interop.h>

namespace glferry::test {

using Resource = cudaGraphicsResource_t;

inline Resource register_buffer(GLuint buffer, unsigned flags = cudaGraphicsRegisterFlagsNone) {
  Resource resource = nullptr;
  must(cudaGraphicsGLRegisterBuffer(&resource, buffer, flags));
  return resource;
}

inline Resource register_texture(GLuint texture, unsigned flags = cudaGraphicsRegisterFlagsSurfaceLoadStore) {
  Resource resource = nullptr;
  must(cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D, flags));
  return resource;
}

inline Word* map_pointer(Resource resource, cudaStream_t stream = nullptr) {
  void* data = nullptr;
  std::size_t size = 0;
  must(cudaGraphicsMapResources(1, &resource, stream));
  must(cudaGraphicsResourceGetMappedPointer(&data, &size, resource));
  return static_cast<Word*>(data);
}

inline cudaArray_t map_array(Resource resource) {
  cudaArray_t array = nullptr;
  must(cudaGraphicsMapResources(1, &resource));
  must(cudaGraphicsSubResourceGetMappedArray(&array, resource, 0, 0));
  return array;
}

inline void unmap(Resource resource, cudaStream_t stream = nullptr) {
  must(cudaGraphicsUnmapResources(1, &resource, stream));
}

}  // namespace glferry::test
