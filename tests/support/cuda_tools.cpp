#include "cuda_tools.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>

#if GLFERRY_HAS_CUDA
#include <cuda_runtime_api.h>
#define ON_CUDA(call) EXPECT_EQ(call, cudaSuccess)
#else
#define ON_CUDA(call) ADD_FAILURE() << "this build has no CUDA"
#endif

namespace glferry::test {

TestStream::TestStream(const Context& ferry) {
  if (ferry.device() == Device::cpu) return;
  CUstream_st* stream = nullptr;
  ON_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  stream_.reset(stream, []([[maybe_unused]] CUstream_st* owned) { ON_CUDA(cudaStreamDestroy(owned)); });
}

void TestStream::synchronize() const {
  if (!stream_) return;
  ON_CUDA(cudaStreamSynchronize(get()));
}

DeviceWords::DeviceWords(const Context& ferry, std::size_t count) : device_(ferry.device()), count_(count) {
  if (device_ == Device::cpu) {
    data_.reset(static_cast<Word*>(std::calloc(count, sizeof(Word))), std::free);
    return;
  }
  void* data = nullptr;
  ON_CUDA(cudaMalloc(&data, count * sizeof(Word)));
  ON_CUDA(cudaMemset(data, 0, count * sizeof(Word)));
  ON_CUDA(cudaDeviceSynchronize());
  data_.reset(static_cast<Word*>(data), []([[maybe_unused]] Word* owned) { ON_CUDA(cudaFree(owned)); });
}

Words DeviceWords::read() const {
  if (device_ == Device::cpu) return {data_.get(), data_.get() + count_};
  Words words(count_);
  ON_CUDA(cudaDeviceSynchronize());
  ON_CUDA(cudaMemcpy(words.data(), data_.get(), count_ * sizeof(Word), cudaMemcpyDeviceToHost));
  return words;
}

ArrayMemory::ArrayMemory(const Context& ferry, Memory memory, const std::vector<std::byte>& contents)
    : ordinary_(ferry.device() == Device::cpu || memory == Memory::host), size_(contents.size()) {
  void* data = nullptr;
  if (ordinary_) {
    data_.reset(static_cast<std::byte*>(std::memcpy(std::malloc(size_), contents.data(), size_)), std::free);
    return;
  }
  ON_CUDA(memory == Memory::pinned ? cudaMallocHost(&data, size_) : cudaMalloc(&data, size_));
  ON_CUDA(cudaMemcpy(data, contents.data(), size_, cudaMemcpyDefault));
  ON_CUDA(cudaDeviceSynchronize());
  data_.reset(static_cast<std::byte*>(data), [=]([[maybe_unused]] std::byte* owned) {
    ON_CUDA(memory == Memory::pinned ? cudaFreeHost(owned) : cudaFree(owned));
  });
}

std::vector<std::byte> ArrayMemory::read() const {
  if (ordinary_) return {data(), data() + size_};
  std::vector<std::byte> contents(size_);
  ON_CUDA(cudaDeviceSynchronize());
  ON_CUDA(cudaMemcpy(contents.data(), data(), size_, cudaMemcpyDefault));
  return contents;
}

}  // namespace glferry::test
