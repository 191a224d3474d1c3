#pragma once

#include <map>

#include "transport/transport.hpp"

namespace glferry::detail {

/// NVIDIA's GL keeps a host copy of what a program reads back, and serves later reads from it until
/// GL itself writes the object. A semaphore does not count as a write, so without this
/// glGetBufferSubData and glGetTexImage would miss what CUDA wrote.
class ReadbackCaches {
 public:
  explicit ReadbackCaches(Gl& gl) : gl_(gl) {}

  void before_release(const Batch& batch) const;
  void after_acquire(const Batch& batch);

 private:
  void rewrite_first_texels(GLuint texture, const TextureSpec& spec);

  Gl& gl_;
  std::map<Format, GlObject> scratch_texels_;
};

}  // namespace glferry::detail
