#pragma once

#include <glferry/context.hpp>
#include <memory>

#include "pattern.hpp"

// What a program would get from CUDA's runtime, with host stand-ins for the CPU device.
namespace glferry::test {

[[nodiscard]] bool has_cuda_device();

/// A stream that does not synchronise with the default one.
class TestStream {
 public:
  explicit TestStream(const Context& ferry);

  [[nodiscard]] CUstream_st* get() const { return stream_.get(); }
  void synchronize() const;

 private:
  std::shared_ptr<CUstream_st> stream_;
};

/// Zeroed memory of the program's own, on the compute device.
class DeviceWords {
 public:
  DeviceWords(const Context& ferry, std::size_t count);

  [[nodiscard]] Span<Word> on(Stream stream = {}) const { return {data_.get(), count_, {stream.get(), device_, true}}; }
  /// Waits for every stream.
  [[nodiscard]] Words read() const;

 private:
  Device device_;
  std::size_t count_;
  std::shared_ptr<Word> data_;
};

}  // namespace glferry::test
