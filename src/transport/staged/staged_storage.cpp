#include "transport/staged/staged_storage.hpp"

#include <algorithm>

#include "support/layout.hpp"

namespace glferry::detail {
namespace {

constexpr std::size_t smallest_part = std::size_t{4} << 20U;
constexpr std::size_t most_parts = 16;

std::size_t part_bytes_for(const ObjectSpec& spec) {
  const std::size_t bytes = total_bytes(spec);
  return spec.is_texture ? bytes : round_up((bytes + most_parts - 1) / most_parts, smallest_part);
}

}  // namespace

StagedStorage::StagedStorage(Backend& backend, ComputeDevice& device, const ObjectSpec& spec,
                             std::unique_ptr<HostLink> link)
    : Storage(backend, spec),
      link_(std::move(link)),
      replica_(device.replicate(spec, link_->host())),
      part_bytes_(part_bytes_for(spec)),
      parts_(round_up(total_bytes(spec), part_bytes_) / part_bytes_) {
  for (Part& part : parts_) part.in_host_memory = device.create_event();
}

template <class Step>
void StagedStorage::on_each_part(std::size_t bytes, const Step& step) {
  if (spec().is_texture) bytes = part_bytes_;
  for (std::size_t offset = 0; offset < bytes; offset += part_bytes_) {
    step(parts_[offset / part_bytes_], ByteRange{offset, std::min(part_bytes_, bytes - offset)});
  }
}

void StagedStorage::start_download(std::size_t bytes) {
  on_each_part(bytes, [this](Part& part, ByteRange range) { part.copied_by_gl = link_->download(range); });
}

void StagedStorage::finish_download(std::size_t bytes, NativeStream stream) {
  on_each_part(bytes, [this, stream](Part& part, ByteRange range) {
    std::exchange(part.copied_by_gl, {}).wait();
    replica_->load_from_host(range, stream);
  });
}

void StagedStorage::start_upload(std::size_t bytes, NativeStream stream) {
  on_each_part(bytes, [this, stream](Part& part, ByteRange range) {
    // In a scope GL may still be reading this part. A channel has waited already.
    std::exchange(part.copied_by_gl, {}).wait();
    replica_->store_to_host(range, stream);
    part.in_host_memory->record(stream);
  });
}

void StagedStorage::finish_upload(std::size_t bytes) {
  on_each_part(bytes, [this](Part& part, ByteRange range) {
    part.in_host_memory->wait();
    part.copied_by_gl = link_->upload(range);
  });
}

void StagedStorage::await_gl() {
  for (Part& part : parts_) std::exchange(part.copied_by_gl, {}).wait();
}

}  // namespace glferry::detail
