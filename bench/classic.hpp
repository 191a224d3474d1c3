#pragma once

#include <map>
#include <vector>

#include "stage.hpp"

// The best ordinary way to use CUDA's GL calls: registered once, write-discard, one map call for all.
namespace glferry::bench {

template <class T>
std::shared_ptr<T> device_array(std::size_t count) {
  void* data = nullptr;
  must(cudaMalloc(&data, count * sizeof(T)));
  return {static_cast<T*>(data), cudaFree};
}

[[nodiscard]] GLuint create_plain_texture(Extent extent, GLenum internal_format);

/// Its GL objects go with the GL context.
class Mappable {
 public:
  static Mappable buffers(std::size_t count, std::size_t bytes, bool cuda_writes = true);
  static Mappable textures(std::size_t count, Extent extent, GLenum internal_format);

  void map(cudaStream_t stream);
  void unmap(cudaStream_t stream);

  [[nodiscard]] GLuint name(std::size_t index) const { return names_.at(index); }
  [[nodiscard]] void* pointer(std::size_t index) const;
  [[nodiscard]] cudaArray_t array(std::size_t index) const;
  [[nodiscard]] cudaSurfaceObject_t surface(std::size_t index);

 private:
  void keep(GLuint name, cudaGraphicsResource_t resource);

  std::vector<GLuint> names_;
  std::vector<cudaGraphicsResource_t> resources_;
  std::vector<std::shared_ptr<void>> cleanup_;
  std::map<cudaArray_t, cudaSurfaceObject_t> surfaces_;
};

using SlotWork = std::function<void(Mappable& set, std::size_t slot, FrameId frame)>;

/// What an expert can get from the classic calls: `slots` whole frames in one map call.
[[nodiscard]] Contender group_by_hand(Stage& stage, Mappable set, int slots, SlotWork compute, SlotWork draw);

}  // namespace glferry::bench
