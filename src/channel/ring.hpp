#pragma once

#include <cstdint>
#include <glferry/channel.hpp>
#include <vector>

namespace glferry::detail {

/// Decides which slot each end gets. It knows nothing of GL, CUDA or threads; its owner locks it.
class Ring {
 public:
  /// How far the GPU has got with a slot that neither end holds.
  class Progress {
   public:
    virtual ~Progress() = default;
    [[nodiscard]] virtual bool written(int slot) const = 0;
    [[nodiscard]] virtual bool read(int slot) const = 0;
  };

  enum class Outcome : unsigned char { granted, wait_for_gpu, wait_for_peer, closed };

  struct Claim {
    Outcome outcome;
    int slot = -1;
  };

  Ring(int slots, Policy policy) : slots_(static_cast<std::size_t>(slots)), policy_(policy) {}

  /// One frame is written at a time, so it knows its number from the start.
  [[nodiscard]] Claim begin_write(const Progress& progress);
  void publish(int slot);

  [[nodiscard]] Claim begin_read(const Progress& progress);
  /// Undoes `begin_read`.
  void put_back(int slot) { at(slot).state = State::sent; }

  /// For a frame that was read, or was written and not published.
  void release(int slot);

  /// For a frame that was dropped on a thread that cannot release it. Its end takes it up again.
  void strand(int slot) { at(slot).state = State::stranded; }
  /// The slot, now held again, or -1.
  [[nodiscard]] int take_stranded();

  void close() noexcept { closed_ = true; }
  [[nodiscard]] bool closed() const noexcept { return closed_; }
  [[nodiscard]] bool drained() const { return closed_ && !has(State::sent) && !writing(); }
  [[nodiscard]] bool writing() const { return has(State::writing); }
  [[nodiscard]] bool all_held() const { return count(State::held) == std::ssize(slots_); }
  [[nodiscard]] std::uint64_t number(int slot) const { return slots_.at(static_cast<std::size_t>(slot)).order; }

 private:
  enum class State : unsigned char { free, writing, sent, held, stranded };

  struct Slot {
    State state = State::free;
    std::uint64_t order = 0;  ///< When it was freed, or else its frame's number.
  };

  [[nodiscard]] Slot& at(int slot) { return slots_.at(static_cast<std::size_t>(slot)); }
  [[nodiscard]] std::ptrdiff_t count(State state) const;
  [[nodiscard]] bool has(State state) const { return count(state) > 0; }
  [[nodiscard]] bool receiver_is_behind(const Progress& progress) const;
  /// The slot in `state` that passes `test` and has the lowest order; -1 if none does.
  template <class Test>
  [[nodiscard]] int oldest(State state, const Test& test) const;
  /// Frees the frames that a newer finished one has made pointless, and returns that one or -1.
  int skip_to_newest_finished(const Progress& progress);

  std::vector<Slot> slots_;
  Policy policy_;
  std::uint64_t published_ = 0;
  std::uint64_t freed_ = 0;
  bool closed_ = false;
};

}  // namespace glferry::detail
