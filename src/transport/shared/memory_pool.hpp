#pragma once

#include <list>
#include <mutex>

#include "platform/gl_storage.hpp"
#include "transport/shared/drivers.hpp"
#include "transport/shared/range_allocator.hpp"

namespace glferry::detail {

/// Parts of Vulkan allocations that CUDA and GL have imported. An allocation with both imports takes
/// milliseconds and at least 2 MiB, so small objects share one.
///
/// The memory is Vulkan's because GL imports CUDA's own (cuMemCreate) without an error, and then
/// some of its buffers read zeros for ever.
class MemoryPool : Immovable {
  struct Block;

 public:
  /// Destroy it only once both sides are done with it.
  class Range : Immovable {
   public:
    Range(MemoryPool& pool, const MemoryNeeds& needs);
    ~Range();

    [[nodiscard]] CUexternalMemory cuda_memory() const;
    [[nodiscard]] std::size_t offset() const noexcept { return offset_; }
    /// Null in a pool of textures.
    [[nodiscard]] std::byte* data() const;
    /// Needs the GL context.
    [[nodiscard]] GlMemory gl_memory() const;

   private:
    friend class MemoryPool;

    MemoryPool& pool_;
    Block* block_ = nullptr;
    std::size_t offset_ = 0;
    std::size_t bytes_;
  };

  enum class Contents : unsigned char { buffers, textures };

  MemoryPool(const Drivers& drivers, Contents contents) : drivers_(drivers), contents_(contents) {}

  /// Frees the block that it keeps for the next object.
  void trim();

 private:
  struct Block {
    Block(const Drivers& drivers, Contents contents, std::size_t bytes, std::uint32_t type);

    std::uint32_t memory_type;
    RangeAllocator ranges;
    VulkanOwner<VkDeviceMemory> memory;
    GlObject gl_memory;
    CudaOwner<CUexternalMemory> cuda_memory;
    Allocation mapping;
  };

  void place(Range& range, const MemoryNeeds& needs);
  [[nodiscard]] Block& add_block(const MemoryNeeds& needs);
  void free(const Range& range);

  Drivers drivers_;
  Contents contents_;
  std::mutex mutex_;
  std::list<Block> blocks_;
};

}  // namespace glferry::detail
