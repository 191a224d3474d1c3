#include "measure.hpp"

#include <algorithm>
#include <chrono>

namespace glferry::bench {

double microseconds_of(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

Timing summarise(std::string name, std::vector<double> microseconds) {
  std::ranges::sort(microseconds);
  return {std::move(name), microseconds[microseconds.size() / 2], microseconds.front(), microseconds.back()};
}

Row measure(const std::vector<Contender>& contenders, std::uint32_t frames,
            const std::function<std::uint64_t()>& take_wrong_frames) {
  Row row;
  for (const Contender& contender : contenders) {
    contender.run({std::min(frames, 12U), true});
    row.wrong_frames += take_wrong_frames();
  }
  std::vector<std::vector<double>> times(contenders.size());
  for (int run = 0; run < timed_runs; ++run) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      times[index].push_back(microseconds_of([&] { contenders[index].run({frames, false}); }) / frames);
      row.wrong_frames += take_wrong_frames();
    }
  }
  for (std::size_t index = 0; index < contenders.size(); ++index)
    row.timings.push_back(summarise(contenders[index].name, times[index]));
  return row;
}

}  // namespace glferry::bench
