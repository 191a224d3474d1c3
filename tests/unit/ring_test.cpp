#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <thread>

#include "channel/turnstile.hpp"

namespace glferry::detail {
namespace {

using Outcome = Ring::Outcome;

/// Both ends and a GPU that finishes their work in any order, moved at random.
class Model : public Ring::Progress {
 public:
  Model(int slots, Policy policy, unsigned seed)
      : slots_(slots), policy_(policy), ring_(slots, policy), random_(seed) {}

  [[nodiscard]] bool written(int slot) const override { return slots_.at(slot).written; }
  [[nodiscard]] bool read(int slot) const override { return slots_.at(slot).read; }

  void step() {
    Slot& any = slots_.at(random_() % slots_.size());
    switch (random_() % 6) {
      case 0: any.written = true; break;
      case 1: any.read = true; break;
      case 2: receive(); break;
      case 3: release_one(); break;
      default: send(); break;
    }
  }

  void expect_the_last_frame_arrives() {
    ring_.close();
    for (Slot& slot : slots_) slot.written = slot.read = true;
    while (receive() == Outcome::granted) {
    }
    EXPECT_EQ(receive(), Outcome::closed);
    EXPECT_EQ(next_expected_, published_);
    EXPECT_EQ(ring_.begin_write(*this).outcome, Outcome::closed);
  }

 private:
  struct Slot {
    std::uint64_t contents = 0;
    bool written = true;
    bool read = true;
  };

  void send() {
    const Ring::Claim claim = ring_.begin_write(*this);
    if (claim.outcome == Outcome::wait_for_peer && policy_ == Policy::latest_frame) {
      EXPECT_GT(held_.size() + 2, slots_.size());
    } else if (claim.outcome == Outcome::wait_for_peer) {
      EXPECT_EQ(published_ - next_expected_ + held_.size(), slots_.size());
    } else if (claim.outcome == Outcome::wait_for_gpu) {
      EXPECT_FALSE(std::ranges::all_of(slots_, &Slot::written));
    }
    if (claim.outcome != Outcome::granted) return;
    EXPECT_EQ(std::ranges::count(held_, claim.slot), 0);
    EXPECT_EQ(ring_.number(claim.slot), published_);
    const bool throws = random_() % 8 == 0;
    slots_.at(claim.slot).contents = throws ? ~std::uint64_t{0} : published_++;
    slots_.at(claim.slot).written = false;
    throws ? ring_.release(claim.slot) : ring_.publish(claim.slot);
  }

  Outcome receive() {
    const Ring::Claim claim = ring_.begin_read(*this);
    if (claim.outcome != Outcome::granted) return claim.outcome;
    const Slot& slot = slots_.at(claim.slot);
    EXPECT_EQ(slot.contents, ring_.number(claim.slot));
    EXPECT_TRUE(policy_ == Policy::latest_frame ? slot.written && slot.contents >= next_expected_
                                                : slot.contents == next_expected_);
    next_expected_ = slot.contents + 1;
    held_.push_back(claim.slot);
    return claim.outcome;
  }

  void release_one() {
    if (held_.empty()) return;
    const auto slot = held_.begin() + static_cast<long>(random_() % held_.size());
    slots_.at(*slot).read = false;
    ring_.release(*slot);
    held_.erase(slot);
  }

  std::vector<Slot> slots_;
  Policy policy_;
  Ring ring_;
  std::mt19937 random_;
  std::vector<int> held_;
  std::uint64_t published_ = 0;
  std::uint64_t next_expected_ = 0;
};

TEST(Ring, KeepsItsPromisesUnderRandomSchedules) {
  for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const bool latest = seed % 2 == 0;
    Model model(static_cast<int>(seed / 2 % 6) + (latest ? 3 : 1), latest ? Policy::latest_frame : Policy::every_frame,
                seed);
    for (int step = 0; step < 1000; ++step) model.step();
    model.expect_the_last_frame_arrives();
  }
}

TEST(Ring, AReceiverWhoseGpuIsBehindLeavesTheSenderItsSlots) {
  struct StuckReader : Ring::Progress {
    [[nodiscard]] bool written(int /*slot*/) const override { return true; }
    [[nodiscard]] bool read(int slot) const override { return !reading.at(slot); }
    std::array<bool, 4> reading{};
  } gpu;
  Ring ring(4, Policy::latest_frame);
  for (int frame = 0; frame < 20; ++frame) {
    const int written = ring.begin_write(gpu).slot;
    ASSERT_FALSE(gpu.reading.at(written));
    ring.publish(written);
    if (const Ring::Claim claim = ring.begin_read(gpu); claim.outcome == Outcome::granted) {
      gpu.reading.at(claim.slot) = true;
      ring.release(claim.slot);
    }
  }
}

struct InstantGpu : Turnstile::World {
  [[nodiscard]] bool written(int /*slot*/) const override { return true; }
  [[nodiscard]] bool read(int /*slot*/) const override { return true; }
  void check_alive() const override {}
  [[nodiscard]] bool is_tied_to_this_thread(Role /*role*/) const override { return false; }
};

TEST(Turnstile, TwoThreadsNeverShareASlot) {
  constexpr std::uint64_t frames = 20000;
  for (const Policy policy : {Policy::every_frame, Policy::latest_frame}) {
    const InstantGpu gpu;
    Turnstile turnstile(3, policy, gpu);
    std::array<std::uint64_t, 3> contents{};
    const std::jthread sender([&] {
      for (std::uint64_t frame = 0; frame < frames; ++frame) {
        const auto ticket = turnstile.claim(Role::sender, std::nullopt);
        contents.at(ticket->slot) = frame;
        turnstile.publish(ticket->slot);
      }
      turnstile.close();
    });
    std::uint64_t last = 0;
    while (const auto ticket = turnstile.claim(Role::receiver, std::nullopt)) {
      last = contents.at(ticket->slot);
      EXPECT_EQ(last, ticket->number);
      turnstile.release(ticket->slot);
    }
    EXPECT_EQ(last, frames - 1);
  }
}

}  // namespace
}  // namespace glferry::detail
