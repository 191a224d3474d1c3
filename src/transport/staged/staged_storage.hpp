#pragma once

#include <vector>

#include "transport/staged/host_link.hpp"
#include "transport/transport.hpp"

namespace glferry::detail {

/// A GL object, its contents in host memory, and the compute device's replica of those.
///
/// A large buffer crosses in parts, so that one side copies a part while the other copies the next.
class StagedStorage final : public Storage {
 public:
  StagedStorage(Backend& backend, ComputeDevice& device, const ObjectSpec& spec, std::unique_ptr<HostLink> link);

  void attach_gl() override { link_->attach_gl(); }
  [[nodiscard]] GLuint gl_name() const noexcept override { return link_->gl_name(); }
  [[nodiscard]] ComputeMemory memory() const override { return replica_->memory(); }

  // From GL to the device, on the GL thread.
  void start_download(std::size_t bytes);
  void finish_download(std::size_t bytes, NativeStream stream);

  // From the device to GL: the first on any thread, and the second on GL's.
  void start_upload(std::size_t bytes, NativeStream stream);
  void finish_upload(std::size_t bytes);

  /// On the GL thread: waits until GL has read the last upload out of host memory.
  void await_gl();

 private:
  struct Part {
    std::unique_ptr<Event> in_host_memory;
    GlFence copied_by_gl;
  };

  template <class Step>
  void on_each_part(std::size_t bytes, const Step& step);

  std::unique_ptr<HostLink> link_;
  std::unique_ptr<Replica> replica_;
  std::size_t part_bytes_;
  std::vector<Part> parts_;
};

}  // namespace glferry::detail
