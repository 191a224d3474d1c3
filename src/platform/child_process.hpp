#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/backoff.hpp"
#include "support/immovable.hpp"

namespace glferry::detail {

/// Runs a function in a forked process, which a driver may crash or hang without harm to this one.
/// This process must have started no driver and no thread. The child prints nothing.
class ChildProcess : Immovable {
 public:
  /// Sends one line to the parent.
  using Report = std::function<void(const std::string& line)>;

  struct Result {
    std::vector<std::string> lines;
    std::string trouble;  ///< Empty if the function returned.
  };

  explicit ChildProcess(const std::function<void(const Report&)>& function);
  ~ChildProcess();

  /// What it reported until it ended, or until the deadline.
  [[nodiscard]] Result finish(Clock::time_point deadline);

 private:
  int process_ = -1;
  int pipe_ = -1;
};

}  // namespace glferry::detail
