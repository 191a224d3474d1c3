#include "platform/gl_transfer.hpp"
#include "transport/event_lane.hpp"
#include "transport/staged/staged_storage.hpp"

namespace glferry::detail {
namespace {

StagedStorage& staged(const Transfer& transfer) { return static_cast<StagedStorage&>(*transfer.storage); }

class StagedLane final : public EventLane {
 public:
  StagedLane(Gl& gl, ComputeDevice& device) : EventLane(device), gl_(gl) {}

  // In a channel the copies run on the lane's stream, beside the program's next frame.
  void compute_release(const Batch& batch, NativeStream stream) override {
    if (!batch.scope_stream) mark_returned(stream);
    NativeStream copier = stream_after_return(batch);
    for (const Transfer& transfer : batch.transfers) {
      if (transfer.writes()) staged(transfer).start_upload(transfer.bytes, copier);
    }
    mark_returned(copier);
  }

  void gl_acquire(const Batch& batch) override {
    for (const Transfer& transfer : batch.transfers) {
      if (transfer.writes()) staged(transfer).finish_upload(transfer.bytes);
    }
    wait_until_idle();
  }

 private:
  void lend(const Batch& batch, NativeStream stream) override {
    await_shader_stores(gl_);
    for (const Transfer& transfer : batch.transfers) {
      if (transfer.reads()) staged(transfer).start_download(transfer.bytes);
    }
    for (const Transfer& transfer : batch.transfers) {
      if (transfer.reads()) staged(transfer).finish_download(transfer.bytes, stream);
      // Only this thread can wait for a fence, and a channel's other end must not depend on its return.
      if (!batch.scope_stream) staged(transfer).await_gl();
    }
  }

  Gl& gl_;
};

class StagedBackend final : public Backend {
 public:
  StagedBackend(Gl& gl, ComputeDevice& device) : gl_(gl), device_(device) {}

  [[nodiscard]] Transport kind() const noexcept override { return Transport::staged; }

  [[nodiscard]] bool allocates_with_gl() const noexcept override { return links_through_mappings(gl_, device_); }

  std::unique_ptr<Storage> allocate(const ObjectSpec& spec) override { return wrap(spec, {}); }

  std::unique_ptr<Storage> wrap(const ObjectSpec& spec, const Borrowed& object) override {
    if (object.target == GL_RENDERBUFFER) return nullptr;
    return std::make_unique<StagedStorage>(*this, device_, spec, link_to_host(gl_, device_, spec, object));
  }

  std::unique_ptr<Lane> create_lane() override { return std::make_unique<StagedLane>(gl_, device_); }

 private:
  Gl& gl_;
  ComputeDevice& device_;
};

}  // namespace

std::unique_ptr<Backend> open_staged_backend(Gl& gl, ComputeDevice& device) {
  return std::make_unique<StagedBackend>(gl, device);
}

}  // namespace glferry::detail
