#pragma once

#include "transport/transport.hpp"

namespace glferry::detail {

/// A GL object and the host memory that stages it. Which copy is fastest depends on the GL driver.
class HostLink : Immovable {
 public:
  virtual ~HostLink() = default;

  [[nodiscard]] std::byte* host() const noexcept { return host_.get(); }
  [[nodiscard]] GLuint gl_name() const noexcept { return owned_ ? owned_.get() : borrowed_.name; }
  virtual void attach_gl();

  // A texture moves whole. GL uses the host memory until the fence has passed.
  [[nodiscard]] virtual GlFence download(ByteRange part) = 0;
  [[nodiscard]] virtual GlFence upload(ByteRange part) = 0;

 protected:
  HostLink(Gl& gl, const ObjectSpec& spec, const Borrowed& borrowed, Allocation host)
      : gl_(gl), spec_(spec), borrowed_(borrowed), host_(std::move(host)) {}

  [[nodiscard]] GLintptr offset_in_gl(ByteRange part) const {
    return static_cast<GLintptr>(borrowed_.offset + part.offset);
  }

  Gl& gl_;
  ObjectSpec spec_;
  Borrowed borrowed_;
  GlObject owned_;
  Allocation host_;
};

/// Whether `link_to_host` gives a faster link while the GL context is current.
[[nodiscard]] bool links_through_mappings(const Gl& gl, const ComputeDevice& device);

/// For the borrowed object, or for a new one if its name is 0.
[[nodiscard]] std::unique_ptr<HostLink> link_to_host(Gl& gl, ComputeDevice& device, const ObjectSpec& spec,
                                                     const Borrowed& borrowed);

}  // namespace glferry::detail
