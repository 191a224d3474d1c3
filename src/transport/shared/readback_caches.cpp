#include "transport/shared/readback_caches.hpp"

#include "platform/format_table.hpp"
#include "platform/gl_image_copy.hpp"
#include "platform/gl_storage.hpp"

namespace glferry::detail {
namespace {

// A texture's copy outlives a semaphore only after an upload, which a channel's receiver has no cause for.
bool is_texture_at_risk(const Batch& batch, const Transfer& transfer, Access access) {
  return batch.scope_stream && transfer.storage->spec().is_texture && transfer.access == access;
}

}  // namespace

void ReadbackCaches::before_release(const Batch& batch) const {
  for (const Transfer& transfer : batch.transfers) {
    if (!is_texture_at_risk(batch, transfer, Access::overwrite)) continue;
    const TextureSpec& spec = transfer.storage->spec().texture;
    const auto [format, type] = pixel_type(spec.format);
    for (int level = 0; level < spec.levels; ++level) {
      gl_.ClearTexSubImage(transfer.storage->gl_name(), level, 0, 0, 0, 1, 1, spec.extent(level).depth, format, type,
                           nullptr);
    }
  }
}

void ReadbackCaches::after_acquire(const Batch& batch) {
  bool wrote_buffers = false;
  for (const Transfer& transfer : batch.transfers) {
    const GLuint name = transfer.storage->gl_name();
    if (is_texture_at_risk(batch, transfer, Access::read_write))
      rewrite_first_texels(name, transfer.storage->spec().texture);
    if (transfer.storage->spec().is_texture || !transfer.writes()) continue;
    // Any shader may write a resident buffer, so a barrier drops its copy, at no cost to the GPU.
    if (gl_.IsNamedBufferResidentNV(name) == GL_FALSE) gl_.MakeNamedBufferResidentNV(name, GL_READ_WRITE);
    wrote_buffers = true;
  }
  if (wrote_buffers) gl_.MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
}

void ReadbackCaches::rewrite_first_texels(GLuint texture, const TextureSpec& spec) {
  // Reads of depth are never stale, and copying one depth texel ruins what CUDA wrote around it.
  if (spec.format == Format::depth32f) return;
  const GlImage image = image_of(texture, spec);
  if (!can_copy_raw(gl_, image, spec)) return;
  GlObject& scratch = scratch_texels_[spec.format];
  if (!scratch) scratch = create_object(gl_, TextureSpec{1, 1, spec.format});
  for (int level = 0; level < spec.levels; ++level) {
    // Each face of a cube is an image of its own.
    for (int face = 0; face < (spec.shape == Shape::cube ? spec.depth : 1); ++face) {
      gl_.CopyImageSubData(texture, image.target, level, 0, 0, face, scratch.get(), GL_TEXTURE_2D, 0, 0, 0, 0, 1, 1, 1);
      gl_.CopyImageSubData(scratch.get(), GL_TEXTURE_2D, 0, 0, 0, 0, texture, image.target, level, 0, 0, face, 1, 1, 1);
    }
  }
}

}  // namespace glferry::detail
