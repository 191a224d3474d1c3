#include "state/order.hpp"

#include <algorithm>

namespace glferry::check {
namespace {

// Memory grows with its square.
constexpr std::size_t most_lanes = 1024;

}  // namespace

void Order::join(Clock& clock, const Clock& other) {
  if (clock.size() < other.size()) clock.resize(other.size());
  for (std::size_t lane = 0; lane < other.size(); ++lane) clock[lane] = std::max(clock[lane], other[lane]);
}

bool Order::is_blocking(Word stream) const {
  const auto found = streams_.find(stream);
  return found == streams_.end() || lanes_[found->second].blocking;
}

bool Order::precedes(Tick tick, Word stream) const {
  if (finished(tick) || covers(every_lane_, tick)) return true;
  if (stream == legacy_stream && covers(blocking_, tick)) return true;
  if (is_blocking(stream) && covers(lanes_[0].clock, tick)) return true;
  const auto found = streams_.find(stream);
  return found != streams_.end() && covers(lanes_[found->second].clock, tick);
}

// A new stream takes over a destroyed one's lane, so that clocks stay as short as the most streams alive at once.
std::size_t Order::lane_of(Word stream) {
  if (lanes_.size() == most_lanes && free_lanes_.empty() && !streams_.contains(stream)) return 0;
  const auto [entry, added] = streams_.try_emplace(stream, lanes_.size());
  if (!added) return entry->second;
  if (free_lanes_.empty()) {
    lanes_.emplace_back();
  } else {
    entry->second = free_lanes_.back();
    free_lanes_.pop_back();
  }
  return entry->second;
}

void Order::retire(Word stream) {
  const auto found = streams_.find(stream);
  if (found == streams_.end() || stream == legacy_stream) return;
  const std::size_t index = found->second;
  Clock own(index + 1);
  if (index < lanes_[index].clock.size()) own[index] = lanes_[index].clock[index];
  lanes_[index] = {std::move(own), true};
  free_lanes_.push_back(index);
  streams_.erase(found);
}

Tick Order::enqueue(Word stream) {
  const std::size_t index = lane_of(stream);
  Lane& lane = lanes_[index];
  if (lane.blocking) join(lane.clock, index == 0 ? blocking_ : lanes_[0].clock);
  if (lane.clock.size() <= index) lane.clock.resize(index + 1);
  ++lane.clock[index];
  if (lane.blocking) join(blocking_, lane.clock);
  return {index, lane.clock[index]};
}

Order::Clock Order::mark(Word stream) {
  Clock clock = every_lane_;
  if (stream != all_streams) {
    const Tick tick = enqueue(stream);
    join(clock, lanes_[tick.lane].clock);
    return clock;
  }
  // No lane knows more of another than that one does itself.
  clock.resize(lanes_.size());
  for (std::size_t index = 0; index < lanes_.size(); ++index) {
    if (index < lanes_[index].clock.size()) clock[index] = lanes_[index].clock[index];
  }
  return clock;
}

void Order::wait(Word stream, const Clock& clock) {
  if (stream == all_streams) {
    join(every_lane_, clock);
    return;
  }
  const std::size_t index = lane_of(stream);
  join(lanes_[index].clock, clock);
  enqueue(stream);
}

void Order::apply(const Event& event) {
  const auto recorded = events_.find(event.value);
  switch (event.kind) {
    case Kind::create_stream: {
      retire(event.stream);
      const std::size_t index = lane_of(event.stream);
      lanes_[index].blocking = index == 0 || (event.flags & cuda::non_blocking) == 0;
      break;
    }
    case Kind::destroy_stream: retire(event.stream); break;
    case Kind::record_event: events_[event.value] = mark(event.stream); break;
    case Kind::destroy_event: events_.erase(event.value); break;
    case Kind::host_waits_for_stream: join(host_, mark(event.stream)); break;
    case Kind::wait_event:
      if (recorded != events_.end()) wait(event.stream, recorded->second);
      break;
    case Kind::host_waits_for_event:
      if (recorded != events_.end()) join(host_, recorded->second);
      break;
    default: break;
  }
}

}  // namespace glferry::check
