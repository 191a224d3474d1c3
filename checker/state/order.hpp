#pragma once

#include <unordered_map>

#include "events/event.hpp"

namespace glferry::check {

/// A place in a stream.
struct Tick {
  std::size_t lane = 0;
  Word count = 0;
};

/// Which CUDA work is ordered before which, by vector clocks. Where it simplifies, it sees more order than there is:
/// one thread's wait counts for all threads, and all CUDA contexts have one legacy stream, which also stands for
/// the streams past the most that are told apart.
class Order {
 public:
  /// Whether the next work on `stream` comes after `tick`.
  [[nodiscard]] bool precedes(Tick tick, Word stream) const;
  /// Whether the CPU has waited for it.
  [[nodiscard]] bool finished(Tick tick) const { return covers(host_, tick); }
  [[nodiscard]] bool is_blocking(Word stream) const;

  Tick enqueue(Word stream);
  /// Takes the events that only order work, and passes over others.
  void apply(const Event& event);

 private:
  using Clock = std::vector<Word>;
  struct Lane {
    Clock clock;
    bool blocking = true;
  };

  static bool covers(const Clock& clock, Tick tick) {
    return tick.lane < clock.size() && clock[tick.lane] >= tick.count;
  }
  static void join(Clock& clock, const Clock& other);
  std::size_t lane_of(Word stream);
  Clock mark(Word stream);
  void wait(Word stream, const Clock& clock);
  void retire(Word stream);

  std::vector<Lane> lanes_{1};  // The first is the legacy stream's.
  std::vector<std::size_t> free_lanes_;
  std::unordered_map<Word, std::size_t> streams_{{legacy_stream, 0}};
  std::unordered_map<Word, Clock> events_;
  Clock blocking_;    // All that the legacy stream would wait for.
  Clock every_lane_;  // What all streams were told to wait for.
  Clock host_;
};

}  // namespace glferry::check
