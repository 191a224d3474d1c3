#pragma once

#include "transport/transport.hpp"

namespace glferry::detail {

/// A GL object, its contents in host memory, and the compute device's replica of those.
class StagedStorage final : public Storage {
 public:
  /// With `try_mapping` it needs the GL context.
  StagedStorage(Backend& backend, Gl& gl, ComputeDevice& device, const ObjectSpec& spec, const Borrowed& borrowed,
                bool try_mapping);

  void attach_gl() override;
  [[nodiscard]] GLuint gl_name() const noexcept override { return owned_ ? owned_.get() : borrowed_.name; }
  [[nodiscard]] ComputeMemory memory() const override { return replica_->memory(); }
  [[nodiscard]] Replica& replica() const { return *replica_; }

  // A copy between GL and host memory may still run when these return.
  void start_download(std::size_t bytes);
  void start_upload(std::size_t bytes);
  void await_gl();

 private:
  void map_host_memory(ComputeDevice& device);
  void upload_buffer(std::size_t bytes);

  Gl& gl_;
  Borrowed borrowed_;
  GlObject owned_;
  GlObject mapped_;  ///< The GL buffer behind `host_`, if there is one.
  GlObject bounce_;  ///< For a borrowed buffer that takes no data from the host.
  GlFence copying_;
  Allocation host_;
  std::unique_ptr<Replica> replica_;
};

}  // namespace glferry::detail
