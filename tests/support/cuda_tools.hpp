#pragma once

#include <glferry/array_view.hpp>
#include <glferry/context.hpp>
#include <memory>

#include "pattern.hpp"

// What a program would get from CUDA's runtime, with host stand-ins for the CPU device.
namespace glferry::test {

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

/// A copy of some bytes in one kind of memory.
class ArrayMemory {
 public:
  ArrayMemory(const Context& ferry, Memory memory, const std::vector<std::byte>& contents);

  [[nodiscard]] std::byte* data() const { return data_.get(); }
  /// Waits for every stream, unless it is ordinary host memory.
  [[nodiscard]] std::vector<std::byte> read() const;

 private:
  bool ordinary_;
  std::size_t size_;
  std::shared_ptr<std::byte> data_;
};

}  // namespace glferry::test
