#include "transport/shared/range_allocator.hpp"

#include "support/layout.hpp"

namespace glferry::detail {

std::optional<std::size_t> RangeAllocator::allocate(std::size_t bytes, std::size_t alignment) {
  auto gap = by_size_.lower_bound({bytes, 0});
  if (gap != by_size_.end() && round_up(gap->second, alignment) + bytes > gap->second + gap->first) {
    gap = by_size_.lower_bound({bytes + alignment - 1, 0});  // This fits wherever it begins, with no search.
  }
  if (gap == by_size_.end()) return std::nullopt;

  const auto [gap_bytes, gap_offset] = *gap;
  const std::size_t offset = round_up(gap_offset, alignment);
  remove_gap(gap_offset, gap_bytes);
  add_gap(gap_offset, offset - gap_offset);
  add_gap(offset + bytes, gap_offset + gap_bytes - offset - bytes);
  return offset;
}

void RangeAllocator::free(std::size_t offset, std::size_t bytes) {
  if (const auto after = by_offset_.find(offset + bytes); after != by_offset_.end()) {
    bytes += after->second;
    remove_gap(after->first, after->second);
  }
  if (auto before = by_offset_.lower_bound(offset); before != by_offset_.begin()) {
    if (const auto [start, length] = *--before; start + length == offset) {
      remove_gap(start, length);
      offset = start;
      bytes += length;
    }
  }
  add_gap(offset, bytes);
}

void RangeAllocator::add_gap(std::size_t offset, std::size_t bytes) {
  if (bytes == 0) return;
  by_offset_.emplace(offset, bytes);
  by_size_.emplace(bytes, offset);
}

void RangeAllocator::remove_gap(std::size_t offset, std::size_t bytes) {
  by_size_.erase({bytes, offset});
  by_offset_.erase(offset);
}

}  // namespace glferry::detail
