#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace glferry::check {

/// A program that could not be started. `status` is what a shell would exit with.
struct StartFailure : std::runtime_error {
  StartFailure(const std::string& what, int exit_status) : std::runtime_error(what), status(exit_status) {}
  int status;
};

struct Ending {
  int status = 0;  ///< 128 and its number, for a signal.
  int signal = 0;
  bool by_ctrl_c = false;
  std::string trouble;  ///< What could not be saved afterwards.
};

/// Runs it with the interceptor, which writes its journals into `folder`. A signal for this process goes to it.
[[nodiscard]] Ending run_watched(const std::vector<std::string>& command, const std::filesystem::path& folder,
                                 bool record);

/// A shell stops its script only for a command that died of the signal, and not for one that returns 130.
void end_by_ctrl_c();

/// Empty if it does not start.
[[nodiscard]] std::string output_of(const std::vector<std::string>& command);

}  // namespace glferry::check
