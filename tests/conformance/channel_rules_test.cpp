#include <future>
#include <thread>

#include "support/fixture.hpp"

namespace glferry::test {
namespace {

using namespace std::chrono_literals;

constexpr BufferSpec<Word> small{100};

auto filling(Word seed) {
  return [seed](Span<Word> words) { fill(words, seed); };
}

TEST_P(Conformance, TryAndTimedCallsGiveUpWithoutThrowing) {
  auto [sender, receiver] = channel_to_gl(ferry(), {.slots = 2}, small);
  EXPECT_FALSE(receiver.try_receive());
  const auto start = std::chrono::steady_clock::now();
  EXPECT_FALSE(receiver.receive_for(20ms));
  EXPECT_GE(std::chrono::steady_clock::now() - start, 20ms);
  EXPECT_TRUE(sender.try_send({}, filling(0)));
  EXPECT_TRUE(sender.send_for(std::chrono::hours::max(), {}, filling(1)));
  EXPECT_FALSE(sender.try_send({}, filling(2)));
  EXPECT_FALSE(sender.begin_send_for(-1s));

  auto first = receiver.try_receive();
  auto second = receiver.try_receive();
  ASSERT_TRUE(first && second);
  EXPECT_FALSE(sender.begin_send_for(5ms));
  EXPECT_FALSE(sender.closed());
  second->release();
  EXPECT_TRUE(sender.try_send({}, filling(2)));
  gl().check(first->gl_name(), small.count, 0);
  gl().check(receiver.receive()->gl_name(), small.count, 2);
}

TEST_P(Conformance, ASendThatThrowsOrIsDroppedPublishesNothing) {
  auto [sender, receiver] = channel_to_gl(ferry(), {.slots = 1}, small);
  const auto fill_and_throw = [](Span<Word> words) {
    dawdle(words.queue(), 3000);
    fill(words, 8);
    throw std::range_error("mine");
  };
  const TestStream slow(ferry());
  const TestStream quick(ferry());
  fill(sender.begin_send(slow)->span<Word>(), 9);
  EXPECT_THROW(sender.send(slow, fill_and_throw), std::range_error);
  EXPECT_FALSE(receiver.try_receive());

  sender.send(quick, filling(0));
  slow.synchronize();
  const auto frame = receiver.receive();
  EXPECT_EQ(frame->number(), 0);
  gl().check(frame->gl_name(), small.count, 0);
}

TEST_P(Conformance, ClosingWakesTheOtherEndWhichDrains) {
  auto [sender, receiver] = channel_to_gl(ferry(), {.slots = 1}, small);
  sender.send({}, filling(0));
  auto blocked =
      std::async(std::launch::async, [end = std::move(sender)]() mutable { return end.send({}, filling(1)); });
  EXPECT_EQ(blocked.wait_for(20ms), std::future_status::timeout);
  receiver.close();
  EXPECT_FALSE(blocked.get());
  EXPECT_FALSE(receiver.closed());
  gl().check(receiver.receive()->gl_name(), small.count, 0);
  EXPECT_FALSE(receiver.receive());
  EXPECT_TRUE(receiver.closed());
}

TEST_P(Conformance, AWaitOnOneselfThrows) {
  auto channel = channel_to_gl(ferry(), {.slots = 1, .label = "lonely"}, small);
  channel.sender.send({}, filling(0));
  expect_error(ErrorCode::self_wait, {"\"lonely\"", "try_send"}, [&] { channel.sender.send({}, filling(1)); });
  auto held = channel.receiver.receive();
  gl().check(held->gl_name(), small.count, 0);
  expect_error(ErrorCode::self_wait, {"holds every slot"}, [&] { std::ignore = channel.receiver.receive(); });
  expect_error(ErrorCode::invalid_argument, {"one slot"}, [&] { channel.receiver.current(); });
  held.reset();
  expect_error(ErrorCode::self_wait, {"\"lonely\"", "try_receive"}, [&] { std::ignore = channel.receiver.receive(); });

  // This thread has used the sender, but another takes it over in time.
  const std::jthread late([&] {
    std::this_thread::sleep_for(30ms);
    channel.sender.send({}, filling(1));
  });
  gl().check(channel.receiver.receive()->gl_name(), small.count, 1);
}

TEST_P(Conformance, ALatestFrameSenderNeverWaitsAndTheReceiverKeepsItsFrame) {
  auto [sender, receiver] = channel_to_gl(ferry(), {.policy = Policy::latest_frame}, small);
  EXPECT_EQ(receiver.current(), nullptr);
  sender.send({}, filling(0));
  while (receiver.current() == nullptr) std::this_thread::yield();
  const IncomingGlFrame* kept = receiver.current();
  for (Word seed = 1; seed <= 50; ++seed) ASSERT_TRUE(sender.send({}, filling(seed)));
  gl().check(kept->gl_name(), small.count, 0);
  while (receiver.current()->number() != 50) std::this_thread::yield();
  gl().check(receiver.current()->gl_name(), small.count, 50);
}

TEST_P(Conformance, AFrameThatDoesNotFitInMemorySparesLaterOnes) {
  auto channel = channel_to_gl(ferry(), {}, BufferSpec<Word>{10});
  channel.sender.reserve(std::array{std::size_t{1} << 42U});
  expect_error(ErrorCode::out_of_memory, {}, [&] { std::ignore = channel.sender.begin_send(); });
  const Words words = pattern_words(20, 1);
  ASSERT_TRUE(channel.sender.send_copy({}, {words}));
  gl().check(channel.receiver.receive()->gl_name(), words.size(), 1);
}

TEST_P(Conformance, SendCopyPublishesStateThatLivesOutsideTheRing) {
  const TestStream stream(ferry());
  const DeviceWords state(ferry(), 5000);
  auto [sender, receiver] = channel_to_gl(ferry(), {}, BufferSpec<Word>{10}, TextureSpec{50, 20, Format::r32ui});
  for (Word seed = 0; seed < 12; ++seed) {
    fill(state.on(stream), seed);
    const Span<const Word> part(state.on().data(), std::size_t{400} * seed);
    const Words host = pattern_words(1000, seed);
    const Span<const Word> texels(seed % 2 == 0 ? state.on().data() : host.data(), 1000);
    ASSERT_TRUE(sender.send_copy(stream, {part, texels}));
    const auto frame = receiver.receive();
    EXPECT_EQ(frame->count(), part.size());
    gl().check(frame->gl_name(0), part.size(), seed);
    gl().check_texture(frame->gl_name(1), 50, 20, seed);
  }
}

TEST_P(Conformance, GlSendsCopiesOfItsObjects) {
  auto [sender, receiver] = channel_to_cuda(ferry(), {.slots = 2}, small, TextureSpec{4, 4, Format::r32ui});
  const DeviceWords wrong(ferry(), 1);
  for (Word seed = 0; seed < 5; ++seed) {
    const Buffer<Word> buffer(ferry(), std::size_t{70} * (seed + 1));
    Texture texture(ferry(), {3 + static_cast<int>(seed), 9, Format::r32ui, seed == 1 ? 1 : 3});
    gl().fill(buffer.gl_name(), buffer.size(), seed);
    texture.upload(pattern_words(texture.spec().extent().count(), seed));
    if (seed % 2 == 0) glTextureParameteri(texture.gl_name(), GL_TEXTURE_MAG_FILTER, GL_LINEAR);  // Incomplete now.
    ASSERT_TRUE(sender.send_copy({buffer, texture}));

    const DeviceWords texels(ferry(), texture.spec().extent().count());
    receiver.receive({}, [&](const IncomingCudaFrame& frame, Span<const Word> words, ImageView<const Word> image) {
      EXPECT_EQ(frame.number(), seed);
      EXPECT_EQ(words.size(), buffer.size());
      EXPECT_EQ(image.extent(), texture.spec().extent());
      EXPECT_EQ(image.level_count(), texture.spec().levels);
      flag_wrong(words, seed, wrong.on());
      copy(image, texels.on());
    });
    EXPECT_EQ(texels.read(), texture.download<Word>());
  }
  EXPECT_EQ(wrong.read().front(), 0);
}

TEST_P(Conformance, AFrameMayUseAPartOfItsTexture) {
  auto [sender, receiver] = channel_to_gl(ferry(), {.slots = 1}, TextureSpec{64, 64, Format::r32ui});
  auto outgoing = sender.begin_send();
  outgoing->set_extent({20, 9});
  outgoing->copy_from(pattern_words(180, 4));
  outgoing->send();
  receiver.receive([](const IncomingGlFrame& frame) {
    EXPECT_EQ(frame.extent(), (Extent{20, 9}));
    EXPECT_EQ(frame.spec().texture.width, 64);
    gl().check_texture(frame.gl_name(), 20, 9, 4);
  });
  EXPECT_EQ(sender.begin_send()->extent(), (Extent{64, 64}));
}

TEST_P(Conformance, AGlFrameDestroyedOnAnotherThreadReturnsWithTheNextCall) {
  auto [sender, receiver] = channel_to_gl(ferry(), {.slots = 1, .label = "stray"}, small);
  sender.send({}, filling(0));
  std::thread([frame = receiver.receive()]() mutable {
    expect_error(ErrorCode::wrong_thread, {"\"stray\""}, [&] { frame->release(); });
  }).join();
  EXPECT_FALSE(receiver.try_receive());
  EXPECT_TRUE(sender.try_send({}, filling(1)));
  gl().check(receiver.receive()->gl_name(), small.count, 1);
}

TEST_P(Conformance, AWaitingReceiverTakesUpFramesThatOtherThreadsDrop) {
  auto channel = channel_to_gl(ferry(), {.slots = 1}, small);
  const std::jthread sending([sender = std::move(channel.sender)]() mutable {
    for (Word seed = 0; seed < 3; ++seed) sender.send({}, filling(seed));
  });
  std::vector<std::jthread> droppers;
  while (auto frame = channel.receiver.receive()) {
    droppers.emplace_back([held = std::move(frame)] { std::this_thread::sleep_for(5ms); });
  }
  EXPECT_EQ(droppers.size(), 3);
}

TEST_P(Conformance, AnOutgoingFrameThatCannotBeReleasedDoesNotHoldUpTheEnd) {
  auto [sender, receiver] = channel_to_cuda(ferry(), {}, small);
  std::thread([frame = sender.begin_send()] {}).join();
  sender.close();
  EXPECT_FALSE(receiver.receive());
}

TEST_P(Conformance, MisuseOfAChannelIsNamedAndLosesNoFrame) {
  using enum ErrorCode;
  expect_error(invalid_argument, {"3 to 64"}, [] { channel_to_gl(ferry(), {2, Policy::latest_frame}, small); });
  expect_error(invalid_argument, {"-1 slots"}, [] { channel_to_gl(ferry(), {.slots = -1}, small); });
  expect_error(invalid_argument, {"empty"}, [] { channel_to_gl(ferry(), {}); });
  expect_error(too_large, {"\"wide\""}, [] { channel_to_gl(ferry(), {.label = "wide"}, TextureSpec{1 << 20, 1}); });

  auto channel = channel_to_cuda(ferry(), {.label = "fussy"}, small);
  auto frame = channel.sender.begin_send();
  gl().fill(frame->gl_name(), small.count, 3);
  expect_error(in_use, {"\"fussy\"", "still open"}, [&] { std::ignore = channel.sender.begin_send(); });
  expect_error(invalid_argument, {"no object 1"}, [&] { std::ignore = frame->gl_name(1); });
  expect_error(invalid_argument, {"101 elements", "resize"}, [&] { frame->set_count(101); });
  expect_error(type_mismatch, {"has a count"}, [&] { frame->set_extent({1, 1}); });
  expect_error(type_mismatch, {"not set"}, [&] { std::ignore = frame->value<int>(); });
  frame->set_value(1.5);
  expect_error(type_mismatch, {"double", "long"}, [&] { std::ignore = frame->value<long>(); });
  frame->send();
  expect_error(moved_from, {}, [&] { frame->send(); });

  expect_error(type_mismatch, {"\"fussy\"", "float"},
               [&] { channel.receiver.receive({}, [](Span<const float> /*words*/) {}); });
  expect_error(invalid_argument, {"2 views"},
               [&] { channel.receiver.receive({}, [](Span<const Word> /*a*/, Span<const Word> /*b*/) {}); });
  expect_error(type_mismatch, {"cannot become"}, [&] { channel.receiver.resize(BufferSpec<float>{5}); });
  const Texture texture(ferry(), {4, 4});
  expect_error(type_mismatch, {"rgba8"}, [&] { channel.sender.send_copy({texture}); });
  channel.sender.resize(BufferSpec<Word>{std::size_t{1} << 42U});
  expect_error(out_of_memory, {"\"fussy\""}, [&] { std::ignore = channel.sender.begin_send(); });
  channel.sender.resize({small});
  EXPECT_TRUE(channel.sender.begin_send());

  CudaReceiver moved = std::move(channel.receiver);
  expect_error(moved_from, {"\"fussy\""}, [&] { std::ignore = channel.receiver.try_receive(); });
  const DeviceWords seen(ferry(), small.count);
  EXPECT_TRUE(moved.receive({}, [&](Span<const Word> words) { copy(words, seen.on()); }));
  EXPECT_EQ(seen.read(), pattern_words(small.count, 3));
}

}  // namespace
}  // namespace glferry::test
