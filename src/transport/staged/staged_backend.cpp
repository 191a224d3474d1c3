#include "platform/gl_transfer.hpp"
#include "support/layout.hpp"
#include "transport/event_lane.hpp"
#include "transport/staged/staged_storage.hpp"

namespace glferry::detail {
namespace {

/// Below this GL's own copy of host data costs less than a fence does.
constexpr std::size_t smallest_mapping = std::size_t{256} << 10U;

StagedStorage& staged(const Transfer& transfer) { return static_cast<StagedStorage&>(*transfer.storage); }

// GL's steps finish their copies before they return. Only the GL thread could wait for a fence
// later, and the other end of a channel must not depend on its coming back.
class StagedLane final : public EventLane {
 public:
  StagedLane(Gl& gl, ComputeDevice& device) : EventLane(device), gl_(gl) {}

  // In a channel the copies run on the lane's stream, beside the program's next frame.
  void compute_release(const Batch& batch, NativeStream stream) override {
    if (!batch.scope_stream) mark_returned(stream);
    NativeStream copier = stream_after_return(batch);
    for (const Transfer& transfer : batch.transfers) {
      if (transfer.writes()) staged(transfer).replica().store_to_host(transfer.bytes, copier);
    }
    mark_returned(copier);
  }

  void gl_acquire(const Batch& batch) override {
    wait_until_idle();
    for (const Transfer& transfer : batch.transfers) {
      if (transfer.writes()) staged(transfer).start_upload(transfer.bytes);
    }
  }

 private:
  void lend(std::span<const Transfer> transfers, NativeStream stream) override {
    await_shader_stores(gl_);
    for (const Transfer& transfer : transfers) {
      if (transfer.reads()) staged(transfer).start_download(transfer.bytes);
    }
    for (const Transfer& transfer : transfers) {
      staged(transfer).await_gl();
      if (transfer.reads()) staged(transfer).replica().load_from_host(transfer.bytes, stream);
    }
  }

  Gl& gl_;
};

class StagedBackend final : public Backend {
 public:
  StagedBackend(Gl& gl, ComputeDevice& device) : gl_(gl), device_(device) {}

  [[nodiscard]] Transport kind() const noexcept override { return Transport::staged; }

  // NVIDIA's GL copies a mapping with the GPU, ten times faster than ordinary host data. Mesa's
  // mappings gain nothing, and are heap memory that goes with the GL context while CUDA writes it.
  [[nodiscard]] bool allocates_with_gl() const noexcept override {
    return gl_.facts().is_nvidia() && device_.facts().gpu.has_value();
  }

  std::unique_ptr<Storage> allocate(const ObjectSpec& spec) override { return wrap(spec, {}); }

  std::unique_ptr<Storage> wrap(const ObjectSpec& spec, const Borrowed& object) override {
    if (object.target == GL_RENDERBUFFER) return nullptr;
    const bool try_mapping = allocates_with_gl() && total_bytes(spec) >= smallest_mapping && gl_.is_current();
    return std::make_unique<StagedStorage>(*this, gl_, device_, spec, object, try_mapping);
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
