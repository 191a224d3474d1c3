#pragma once

#include <vector>

#include "device/device.hpp"

namespace glferry::detail {

/// Memory for work inside one scope or frame. It is used in that one's stream order, and is kept
/// for the next, so a steady frame allocates nothing.
class Scratch {
 public:
  static constexpr std::size_t zeroed_bytes = 256;

  explicit Scratch(ComputeDevice& device) : device_(device) {}

  /// Each call gives the same memory, or larger memory in its place.
  [[nodiscard]] std::byte* on_device(std::size_t bytes) {
    if (bytes > device_bytes_) {
      trim();
      on_device_ = device_.allocate(bytes);
      device_bytes_ = bytes;
    }
    return on_device_.get();
  }

  [[nodiscard]] std::byte* on_host(std::size_t bytes) {
    if (bytes > on_host_.size()) on_host_.resize(bytes);
    return on_host_.data();
  }

  /// Device memory that starts as zeros, for counters that their users reset.
  [[nodiscard]] std::byte* zeroed(NativeStream stream) {
    if (!zeroed_) {
      Allocation memory = device_.allocate(zeroed_bytes);
      device_.fill(memory.get(), std::byte{0}, zeroed_bytes, stream);
      zeroed_ = std::move(memory);
    }
    return zeroed_.get();
  }

  /// Freeing device memory waits for the kernels that use it.
  void trim() {
    on_device_.reset();
    device_bytes_ = 0;
    on_host_ = std::vector<std::byte>();
  }

 private:
  ComputeDevice& device_;
  Allocation on_device_;
  std::size_t device_bytes_ = 0;
  std::vector<std::byte> on_host_;
  Allocation zeroed_;
};

}  // namespace glferry::detail
