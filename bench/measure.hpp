#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace glferry::bench {

/// A pass over frames 0 to `frames - 1`.
struct Pass {
  std::uint32_t frames;
  bool every_byte;  ///< Or else 256 places in each object, different ones each frame.
};

/// One way to do a case's work. `run` returns once the GPU has finished.
struct Contender {
  std::string name;
  std::function<void(const Pass&)> run;
};

struct Timing {
  std::string name;
  double median = 0;  ///< Microseconds a frame.
  double fastest = 0;
  double slowest = 0;
};

struct Row {
  std::string name;
  double target = 0;
  std::vector<Timing> timings;  ///< glferry, the baseline, and then any others.
  std::uint64_t wrong_frames = 0;
  std::string remark;
  bool other_targets_met = true;

  [[nodiscard]] double ratio() const { return timings.at(1).median / timings.at(0).median; }
  [[nodiscard]] bool met() const { return wrong_frames == 0 && ratio() >= target && other_targets_met; }
};

inline constexpr int timed_runs = 7;

/// Checks every byte of a few frames, and then times the contenders in turns.
/// `take_wrong_frames` counts those since its last call.
[[nodiscard]] Row measure(const std::vector<Contender>& contenders, std::uint32_t frames,
                          const std::function<std::uint64_t()>& take_wrong_frames);

[[nodiscard]] Timing summarise(std::string name, std::vector<double> microseconds);
[[nodiscard]] double microseconds_of(const std::function<void()>& action);

}  // namespace glferry::bench
