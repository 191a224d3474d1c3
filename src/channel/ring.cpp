#include "channel/ring.hpp"

#include <algorithm>

namespace glferry::detail {
namespace {

constexpr int none = -1;
constexpr auto any = [](int /*slot*/) { return true; };

}  // namespace

std::ptrdiff_t Ring::count(State state) const { return std::ranges::count(slots_, state, &Slot::state); }

template <class Test>
int Ring::oldest(State state, const Test& test) const {
  int found = none;
  for (int slot = 0; const Slot& candidate : slots_) {
    if (candidate.state == state && (found == none || candidate.order < number(found)) && test(slot)) found = slot;
    ++slot;
  }
  return found;
}

int Ring::skip_to_newest_finished(const Progress& progress) {
  int newest = none;
  for (int slot = 0; const Slot& candidate : slots_) {
    if (candidate.state == State::sent && (newest == none || candidate.order > number(newest)) &&
        progress.written(slot))
      newest = slot;
    ++slot;
  }
  if (newest == none) return none;
  for (int slot = oldest(State::sent, any); slot != newest; slot = oldest(State::sent, any)) release(slot);
  return newest;
}

Ring::Claim Ring::begin_write(const Progress& progress) {
  if (closed_) return {Outcome::closed};
  int slot = none;
  if (policy_ == Policy::latest_frame) {
    // A sent frame is reused only once a newer one has finished, so the receiver is never starved,
    // and the number of slots bounds how far the sender runs ahead of the GPU.
    const int finished = skip_to_newest_finished(progress);
    slot = oldest(State::free, [&progress](int free) { return progress.read(free); });
    // Our own work ends sooner than a receiver's, which may be waiting for the display.
    const bool working = oldest(State::sent, [finished](int sent) { return sent != finished; }) != none;
    if (slot == none && working) return {Outcome::wait_for_gpu};
  }
  if (slot == none) slot = oldest(State::free, any);
  if (slot == none) return {Outcome::wait_for_peer};
  at(slot) = {State::writing, published_};
  return {Outcome::granted, slot};
}

void Ring::publish(int slot) {
  at(slot).state = State::sent;
  ++published_;
}

int Ring::take_stranded() {
  const int slot = oldest(State::stranded, any);
  if (slot != none) at(slot).state = State::held;
  return slot;
}

// Slots that the receiver's GPU work still reads are of no use to the sender, which needs two.
bool Ring::receiver_is_behind(const Progress& progress) const {
  std::ptrdiff_t reading = 0;
  for (int slot = 0; const Slot& candidate : slots_) {
    reading += candidate.state == State::free && !progress.read(slot) ? 1 : 0;
    ++slot;
  }
  return reading > 0 && reading + count(State::held) + 1 > std::ssize(slots_) - 2;
}

Ring::Claim Ring::begin_read(const Progress& progress) {
  if (!has(State::sent)) return {drained() ? Outcome::closed : Outcome::wait_for_peer};
  if (policy_ == Policy::latest_frame && receiver_is_behind(progress)) return {Outcome::wait_for_gpu};
  const int slot = policy_ == Policy::latest_frame ? skip_to_newest_finished(progress) : oldest(State::sent, any);
  if (slot == none) return {Outcome::wait_for_gpu};
  at(slot).state = State::held;
  return {Outcome::granted, slot};
}

void Ring::release(int slot) { at(slot) = {State::free, ++freed_}; }

}  // namespace glferry::detail
