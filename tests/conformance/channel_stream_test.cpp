#include <array>
#include <thread>

#include "support/fixture.hpp"
#include "support/texels.hpp"

// Long runs of frames, each checked on the GPU by its number and position.
namespace glferry::test {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t frame_words = 1000;

/// The other CUDA routes switch the GPU's context for every frame, and would take minutes.
Word long_run(const Route& route) {
  return route.device == DeviceChoice::cpu || route.transport == Transport::shared ? 100'000 : 3'000;
}

Word seed_of(const Frame& frame) { return static_cast<Word>(frame.number()); }

TEST_P(Conformance, EveryFrameReachesGlFromAThreadThatNeverWaitsAndChangesStreams) {
  const Word frames = long_run(GetParam());
  const std::array streams{TestStream(ferry()), TestStream(ferry()), TestStream(ferry())};
  auto [sender, receiver] = channel_to_gl(ferry(), {.slots = 8}, BufferSpec<Word>{frame_words});
  const std::jthread thread([&streams, frames, end = std::move(sender)]() mutable {
    for (Word seed = 0; seed < frames; ++seed) {
      end.send(streams.at(seed % 7 % 3), [seed](Span<Word> words) {
        if (seed % 997 == 0) dawdle(words.queue(), 1000);
        fill(words, seed);
      });
    }
  });
  Word received = 0;
  while (auto frame = receiver.receive()) {
    EXPECT_EQ(frame->number(), received);
    gl().check(frame->gl_name(), frame_words, received++);
  }
  EXPECT_EQ(received, frames);
  EXPECT_TRUE(receiver.closed());
}

TEST_P(Conformance, EveryFrameReachesTheDeviceOnAThreadWithNoGl) {
  const Word frames = long_run(GetParam()) / 10;
  const std::array streams{TestStream(ferry()), TestStream(ferry())};
  const DeviceWords wrong(ferry(), 1);
  auto [sender, receiver] = channel_to_cuda(ferry(), {.slots = 5}, BufferSpec<Word>{frame_words});
  Word received = 0;
  std::thread thread([&, end = std::move(receiver)]() mutable {
    const auto check = [&](Span<const Word> words) {
      if (received % 97 == 0) dawdle(words.queue(), 1000);
      flag_wrong(words, received++, wrong.on());
    };
    while (end.receive(streams.at(received % 2), check)) {
    }
  });
  for (Word seed = 0; seed < frames; ++seed) {
    sender.send([seed](const OutgoingGlFrame& frame) { gl().fill(frame.gl_name(), frame_words, seed); });
  }
  sender.close();
  thread.join();
  EXPECT_EQ(received, frames);
  EXPECT_EQ(wrong.read().front(), 0);
}

TEST_P(Conformance, OneThreadDrivesBothEndsWithSeveralObjectsASlot) {
  for (const int slots : {1, 3}) {
    auto [sender, receiver] = channel_to_gl(ferry(), {.slots = slots}, BufferSpec<Word>{70000},
                                            TextureSpec{37, 21, Format::r32ui}, BufferSpec<Word>{0});
    for (Word seed = 0; seed < 200; ++seed) {
      sender.send({}, [seed](Span<Word> words, ImageView<Word> image, Span<Word> /*none*/) {
        fill(words, seed);
        fill(image, seed + 1);
      });
      ASSERT_TRUE(receiver.try_receive([seed](const IncomingGlFrame& frame) {
        gl().check(frame.gl_name(0), 70000, seed);
        gl().check_texture(frame.gl_name(1), 37, 21, seed + 1);
      }));
    }
  }
}

TEST_P(Conformance, LatestFramesReachGlWholeAndInOrderAndTheLastArrives) {
  constexpr Word frames = 2000;
  const std::array streams{TestStream(ferry()), TestStream(ferry())};
  for (const int slots : {3, 4}) {
    auto [sender, receiver] = channel_to_gl(ferry(), {slots, Policy::latest_frame}, BufferSpec<Word>{frame_words});
    const std::jthread thread([&streams, end = std::move(sender)]() mutable {
      for (Word seed = 0; seed < frames; ++seed) {
        end.send(streams.at(seed % 2), [seed](Span<Word> words) {
          dawdle(words.queue(), static_cast<int>(seed % 3) * 30);
          fill(words, seed);
        });
      }
    });
    std::vector<Word> numbers;
    while (auto frame = receiver.receive()) {
      std::this_thread::sleep_for(1ms);
      gl().check(frame->gl_name(), frame_words, numbers.emplace_back(seed_of(*frame)));
    }
    EXPECT_EQ(std::ranges::adjacent_find(numbers, std::greater_equal()), numbers.end());
    EXPECT_LT(numbers.size(), frames);
    EXPECT_EQ(numbers.back(), frames - 1);
  }
}

TEST_P(Conformance, LatestFramesReachTheDevice) {
  constexpr Word frames = 500;
  const DeviceWords wrong(ferry(), 1);
  auto [sender, receiver] = channel_to_cuda(ferry(), {.policy = Policy::latest_frame}, BufferSpec<Word>{frame_words});
  std::vector<Word> numbers;
  std::thread thread([&, end = std::move(receiver)]() mutable {
    while (auto frame = end.receive()) {
      std::this_thread::sleep_for(1ms);
      flag_wrong(frame->span<Word>(), numbers.emplace_back(seed_of(*frame)), wrong.on());
    }
  });
  for (Word seed = 0; seed < frames; ++seed) {
    sender.send([seed](const OutgoingGlFrame& frame) { gl().fill(frame.gl_name(), frame_words, seed); });
  }
  sender.close();
  thread.join();
  EXPECT_EQ(std::ranges::adjacent_find(numbers, std::greater_equal()), numbers.end());
  EXPECT_EQ(numbers.back(), frames - 1);
  EXPECT_EQ(wrong.read().front(), 0);
}

TEST_P(Conformance, ASenderWithNoGlChangesSizesWhileFramesAreInFlight) {
  constexpr Word frames = 150;
  for (const Policy policy : {Policy::every_frame, Policy::latest_frame}) {
    auto [sender, receiver] =
        channel_to_gl(ferry(), {.policy = policy}, BufferSpec<Word>{1}, TextureSpec{1, 1, Format::r32ui});
    const std::jthread thread([end = std::move(sender)]() mutable {
      Random random(6);
      for (Word seed = 0; seed < frames; ++seed) {
        if (seed % 7 == 0) {
          end.resize({BufferSpec<Word>{static_cast<std::size_t>(between(random, 1, 200000))},
                      TextureSpec{between(random, 1, 400), between(random, 1, 400), Format::r32ui}});
        }
        auto frame = end.begin_send();
        frame->set_count(frame->count() / (1 + (seed % 3)));
        frame->set_value(std::array<std::size_t, 2>{frame->count(), frame->extent(1).count()});
        fill(frame->span<Word>(), seed);
        fill(frame->image<Word>(1), seed);
        frame->send();
      }
    });
    Word last = 0;
    while (auto frame = receiver.receive()) {
      last = seed_of(*frame);
      const Extent extent = frame->extent(1);
      EXPECT_EQ((frame->value<std::array<std::size_t, 2>>()), (std::array{frame->count(), extent.count()}));
      if (frame->count() != 0) gl().check(frame->gl_name(0), frame->count(), last);
      gl().check_texture(frame->gl_name(1), extent.width, extent.height, last);
    }
    EXPECT_EQ(last, frames - 1);
  }
}

TEST_P(Conformance, ChannelsMayGoWithFramesInFlight) {
  const TestStream stream(ferry());
  for (Word seed = 0; seed < 20; ++seed) {
    auto [sender, receiver] = channel_to_gl(ferry(), {}, BufferSpec<Word>{frame_words});
    for (int frame = 0; frame < 3; ++frame) {
      sender.send(stream, [&](Span<Word> words) {
        dawdle(words.queue(), 2000);
        fill(words, seed + frame);
      });
    }
    gl().check(receiver.receive()->gl_name(), frame_words, seed);
    sender = {};
    receiver = {};
    Buffer<Word> successor(ferry(), frame_words);
    stream.synchronize();
    EXPECT_EQ(successor.download(), Words(frame_words));
  }
}

}  // namespace
}  // namespace glferry::test
