#include "transport/shared/range_allocator.hpp"

#include <gtest/gtest.h>

#include <random>

namespace glferry::detail {
namespace {

TEST(RangeAllocator, RangesAreAlignedAndApartAndAllSpaceReturns) {
  constexpr std::size_t size = 1 << 20;
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    RangeAllocator allocator(size);
    std::map<std::size_t, std::size_t> live;
    for (int step = 0; step < 3000; ++step) {
      if (!live.empty() && random() % 5 < 2) {
        const auto victim = std::next(live.begin(), static_cast<long>(random() % live.size()));
        allocator.free(victim->first, victim->second);
        live.erase(victim);
        continue;
      }
      const std::size_t bytes = 1 + (random() % 9000);
      const std::size_t alignment = std::size_t{1} << (random() % 13);
      const auto offset = allocator.allocate(bytes, alignment);
      if (!offset) continue;
      ASSERT_EQ(*offset % alignment, 0);
      const auto after = live.lower_bound(*offset);
      ASSERT_LE(*offset + bytes, after != live.end() ? after->first : size);
      ASSERT_TRUE(after == live.begin() || std::prev(after)->first + std::prev(after)->second <= *offset);
      live[*offset] = bytes;
    }
    ASSERT_FALSE(allocator.unused());
    for (const auto& [offset, bytes] : live) allocator.free(offset, bytes);
    EXPECT_TRUE(allocator.unused());
    EXPECT_EQ(allocator.allocate(size, 4096), 0);
  }
}

TEST(RangeAllocator, TheSmallestGapThatFitsIsTaken) {
  RangeAllocator allocator(1000);
  ASSERT_EQ(allocator.allocate(1000, 1), 0);
  allocator.free(0, 300);
  allocator.free(500, 100);
  EXPECT_EQ(allocator.allocate(90, 1), 500);
  EXPECT_EQ(allocator.allocate(301, 1), std::nullopt);
}

}  // namespace
}  // namespace glferry::detail
