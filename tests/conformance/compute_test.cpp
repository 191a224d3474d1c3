#include <limits>

#include "support/fixture.hpp"

namespace glferry::test {
namespace {

TEST_P(Conformance, ComputeMemoryCarriesBytesAndIsUsedAgain) {
  const Compute compute(ferry());
  const Words words = pattern_words(1000, 3);
  const std::size_t bytes = words.size() * sizeof(Word);
  auto memory = compute.allocate(bytes, {});
  compute.copy(memory.get(), words.data(), bytes, {});
  const Mark written = compute.mark(whole_device);
  compute.order(written, whole_device);
  Words back(words.size());
  compute.copy_to_host(back.data(), memory.get(), bytes, {});
  EXPECT_TRUE(back == words);
  EXPECT_TRUE(written.passed());

  const std::byte* const address = memory.get();
  EXPECT_NE(compute.allocate(bytes, {}).get(), address);
  memory.reset();
  EXPECT_EQ(compute.allocate(bytes, {}).get(), address);
}

TEST_P(Conformance, AnUntypedViewsOwnerKeepsItsMemory) {
  const Words words = pattern_words(1000, 4);
  UntypedView view;
  {
    Buffer<Word> buffer(ferry(), words.size(), "lent");
    buffer.upload(words);
    expect_error(ErrorCode::invalid_argument, {"\"lent\"", "GL holds it"}, [&] { untyped_view(Origin(buffer)); });
    const Scope scope = ferry().begin_cuda(read(buffer));
    view = untyped_view(Origin(scope, buffer));
  }
  ferry().release_memory();
  ASSERT_EQ(view.owner == nullptr, GetParam().transport == Transport::registered);
  if (!view.owner) return;
  const Buffer<Word> successor(ferry(), words.size());
  Words back(words.size());
  Compute(ferry()).copy_to_host(back.data(), view.data, back.size() * sizeof(Word), {});
  EXPECT_TRUE(back == words);
}

TEST_P(Conformance, WhatAWaitsCheckThrowsEndsTheWait) {
  auto channel = channel_to_gl(ferry(), {}, BufferSpec<Word>{4});
  int checks = 0;
  channel.receiver.while_waiting([&checks] {
    if (++checks == 2) throw std::range_error("enough");
  });
  EXPECT_THROW(std::ignore = channel.receiver.receive(), std::range_error);

  channel.sender.reserve(std::array<std::size_t, 1>{100});
  channel.sender.send({}, [](const OutgoingCudaFrame& frame) { EXPECT_EQ(frame.count(), 100U); });
  EXPECT_FALSE(channel.receiver.receive()->has_value());
}

TEST_P(Conformance, SignedWordsOf64BitsAreExactOrSaturate) {
  using Limits = std::numeric_limits<std::int64_t>;
  const std::vector<std::int64_t> values{0, -1, 1LL << 40, Limits::max() - 1, Limits::min()};
  Buffer<std::int64_t> wide(ferry(), values.size());
  to_buffer(ArrayView::host(values, {5}), wide);
  EXPECT_EQ(wide.download(), values);

  Buffer<std::int32_t> narrow(ferry(), values.size());
  to_buffer(ArrayView::host(values, {5}), narrow);
  EXPECT_THAT(narrow.download(), testing::ElementsAre(0, -1, INT32_MAX, INT32_MAX, INT32_MIN));

  const std::vector<float> floats{2.5F, -3.5F, NAN, INFINITY, -1e30F};
  to_buffer(ArrayView::host(floats, {5}), wide);
  EXPECT_THAT(wide.download(), testing::ElementsAre(2, -4, 0, Limits::max(), Limits::min()));
}

}  // namespace
}  // namespace glferry::test
