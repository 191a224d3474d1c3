#pragma once

#include "platform/gl_inspect.hpp"
#include "platform/gl_object.hpp"

namespace glferry::detail {

[[nodiscard]] GlImage image_of(GLuint texture, const TextureSpec& spec);

/// Whether glCopyImageSubData takes the image as one of `spec`.
[[nodiscard]] bool can_copy_raw(const Gl& gl, const GlImage& image, const TextureSpec& spec);

/// Copies between GL images on the GPU, by whichever call GL allows for the pair. It keeps the
/// scratch objects that some pairs need.
class GlImageCopier {
 public:
  explicit GlImageCopier(Gl& gl) : gl_(gl) {}

  /// `spec` is what both appear as. Its extent and levels are copied, to the target's origin.
  void copy(const GlImage& source, const GlImage& target, const TextureSpec& spec);

 private:
  void copy_through_buffer(GLuint source, GLuint target, const TextureSpec& spec);
  void blit(const GlImage& source, const GlImage& target, const TextureSpec& spec) const;
  [[nodiscard]] GlImage scratch_like(const GlImage& image, const TextureSpec& spec);

  Gl& gl_;
  GlObject buffer_;
  std::size_t buffer_bytes_ = 0;
  GlObject scratch_;
  GlImage scratch_image_;
};

}  // namespace glferry::detail
