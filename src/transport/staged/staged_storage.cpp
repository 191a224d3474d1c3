#include "transport/staged/staged_storage.hpp"

#include "platform/gl_storage.hpp"
#include "platform/gl_transfer.hpp"
#include "support/layout.hpp"

namespace glferry::detail {

StagedStorage::StagedStorage(Backend& backend, Gl& gl, ComputeDevice& device, const ObjectSpec& spec,
                             const Borrowed& borrowed, bool try_mapping)
    : Storage(backend, spec), gl_(gl), borrowed_(borrowed) {
  if (try_mapping) map_host_memory(device);
  if (!host_) host_ = device.allocate_host(total_bytes(spec));
  replica_ = device.replicate(spec, host_.get());
  if (borrowed.name != 0 && !spec.is_texture && !mapped_ && !takes_host_data(gl, borrowed.name)) {
    bounce_ = create_buffer(gl, total_bytes(spec));
  }
}

void StagedStorage::map_host_memory(ComputeDevice& device) {
  constexpr GLbitfield access = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
  const std::size_t bytes = total_bytes(spec());
  GlObject buffer = create_buffer(gl_, bytes, access | GL_CLIENT_STORAGE_BIT);
  void* address = gl_.MapNamedBufferRange(buffer.get(), 0, static_cast<GLsizeiptr>(bytes), access);
  if (address == nullptr) {
    gl_.forget_out_of_memory();
    return;
  }
  host_ = device.pin(static_cast<std::byte*>(address), bytes);
  if (host_) mapped_ = std::move(buffer);
}

void StagedStorage::attach_gl() {
  if (gl_name() == 0) owned_ = create_object(gl_, spec());
}

void StagedStorage::start_download(std::size_t bytes) {
  const auto offset = static_cast<GLintptr>(borrowed_.offset);
  if (spec().is_texture) {
    download_levels(gl_, gl_name(), spec().texture, mapped_ ? Pixels{mapped_.get()} : Pixels::at(host_.get()));
  } else if (mapped_) {
    gl_.CopyNamedBufferSubData(gl_name(), mapped_.get(), offset, 0, static_cast<GLsizeiptr>(bytes));
  } else {
    gl_.GetNamedBufferSubData(gl_name(), offset, static_cast<GLsizeiptr>(bytes), host_.get());
  }
  if (mapped_) copying_ = GlFence(gl_);
}

void StagedStorage::start_upload(std::size_t bytes) {
  if (spec().is_texture) {
    upload_levels(gl_, gl_name(), spec().texture, mapped_ ? Pixels{mapped_.get()} : Pixels::at(host_.get()));
  } else {
    upload_buffer(bytes);
  }
  if (mapped_) copying_ = GlFence(gl_);
}

void StagedStorage::upload_buffer(std::size_t bytes) {
  const auto offset = static_cast<GLintptr>(borrowed_.offset);
  const auto size = static_cast<GLsizeiptr>(bytes);
  if (!mapped_ && !bounce_) {
    gl_.NamedBufferSubData(gl_name(), offset, size, host_.get());
    return;
  }
  if (bounce_) gl_.NamedBufferSubData(bounce_.get(), 0, size, host_.get());
  gl_.CopyNamedBufferSubData((bounce_ ? bounce_ : mapped_).get(), gl_name(), 0, offset, size);
}

void StagedStorage::await_gl() {
  copying_.wait();
  copying_ = {};
}

}  // namespace glferry::detail
