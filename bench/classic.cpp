#include "classic.hpp"

#include <cuda_gl_interop.h>

namespace glferry::bench {
namespace {

cudaSurfaceObject_t create_surface(cudaArray_t array) {
  cudaResourceDesc description{};
  description.resType = cudaResourceTypeArray;
  description.res.array.array = array;
  cudaSurfaceObject_t surface = 0;
  must(cudaCreateSurfaceObject(&surface, &description));
  return surface;
}

}  // namespace

GLuint create_plain_texture(Extent extent, GLenum internal_format) {
  GLuint name = 0;
  glCreateTextures(GL_TEXTURE_2D, 1, &name);
  glTextureStorage2D(name, 1, internal_format, extent.width, extent.height);
  return name;
}

Mappable Mappable::buffers(std::size_t count, std::size_t bytes, bool cuda_writes) {
  Mappable set;
  for (std::size_t index = 0; index < count; ++index) {
    GLuint name = 0;
    glCreateBuffers(1, &name);
    glNamedBufferStorage(name, static_cast<GLsizeiptr>(bytes), nullptr, 0);
    cudaGraphicsResource_t resource = nullptr;
    must(cudaGraphicsGLRegisterBuffer(
        &resource, name, cuda_writes ? cudaGraphicsRegisterFlagsWriteDiscard : cudaGraphicsRegisterFlagsReadOnly));
    set.keep(name, resource);
  }
  return set;
}

Mappable Mappable::textures(std::size_t count, Extent extent, GLenum internal_format) {
  Mappable set;
  for (std::size_t index = 0; index < count; ++index) {
    const GLuint name = create_plain_texture(extent, internal_format);
    cudaGraphicsResource_t resource = nullptr;
    must(cudaGraphicsGLRegisterImage(&resource, name, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsSurfaceLoadStore));
    must(cudaGraphicsResourceSetMapFlags(resource, cudaGraphicsMapFlagsWriteDiscard));
    set.keep(name, resource);
  }
  return set;
}

void Mappable::keep(GLuint name, cudaGraphicsResource_t resource) {
  names_.push_back(name);
  resources_.push_back(resource);
  cleanup_.emplace_back(resource, cudaGraphicsUnregisterResource);
}

void Mappable::map(cudaStream_t stream) {
  must(cudaGraphicsMapResources(static_cast<int>(resources_.size()), resources_.data(), stream));
}

void Mappable::unmap(cudaStream_t stream) {
  must(cudaGraphicsUnmapResources(static_cast<int>(resources_.size()), resources_.data(), stream));
}

void* Mappable::pointer(std::size_t index) const {
  void* data = nullptr;
  must(cudaGraphicsResourceGetMappedPointer(&data, nullptr, resources_.at(index)));
  return data;
}

cudaArray_t Mappable::array(std::size_t index) const {
  cudaArray_t mapped = nullptr;
  must(cudaGraphicsSubResourceGetMappedArray(&mapped, resources_.at(index), 0, 0));
  return mapped;
}

cudaSurfaceObject_t Mappable::surface(std::size_t index) {
  const auto [entry, added] = surfaces_.try_emplace(array(index));
  if (added) {
    entry->second = create_surface(entry->first);
    cleanup_.emplace_back(nullptr, [surface = entry->second](void* /*unused*/) { cudaDestroySurfaceObject(surface); });
  }
  return entry->second;
}

Contender group_by_hand(Stage& stage, Mappable set, int slots, SlotWork compute, SlotWork draw) {
  auto run = [&stage, set = std::move(set), slots, compute = std::move(compute),
              draw = std::move(draw)](const Pass& pass) mutable {
    std::vector<FrameId> group;
    for (Word index = 0; index < pass.frames; group.clear()) {
      while (std::ssize(group) < slots && index < pass.frames) group.push_back(stage.next_frame(index++, pass));
      set.map(stage.stream());
      for (std::size_t slot = 0; slot < group.size(); ++slot) compute(set, slot, group[slot]);
      set.unmap(stage.stream());
      for (std::size_t slot = 0; slot < group.size(); ++slot) draw(set, slot, group[slot]);
    }
    stage.finish();
  };
  return {"frames grouped in one map", std::move(run)};
}

}  // namespace glferry::bench
