#include "platform/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <sstream>
#include <system_error>

#include "support/failure.hpp"

namespace glferry::detail {
namespace {

/// The parent does not wait for an exit, since a driver can take long to let a process go.
constexpr std::string_view done_line = "\x04\n";

[[noreturn]] void run_child(int pipe, const std::function<void(const ChildProcess::Report&)>& function) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  if (const int nowhere = open("/dev/null", O_RDWR); nowhere >= 0) {
    for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, standard);
  }

  const auto send = [pipe](std::string_view text) {
    dprintf(pipe, "%.*s", static_cast<int>(text.size()), &text.front());
  };
  const bool failed = caught([&] { function([&send](const std::string& line) { send(line + "\n"); }); }) != nullptr;
  if (!failed) send(done_line);
  _exit(failed ? 1 : 0);
}

}  // namespace

ChildProcess::ChildProcess(const std::function<void(const Report&)>& function) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  process_ = fork();
  if (process_ == 0) run_child(ends[1], function);
  const int fork_error = errno;
  close(ends[1]);
  pipe_ = ends[0];
  if (process_ > 0) return;
  close(pipe_);
  throw std::system_error(fork_error, std::generic_category(), "cannot start a process");
}

ChildProcess::~ChildProcess() {
  close(pipe_);
  if (process_ < 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, WNOHANG);
}

ChildProcess::Result ChildProcess::finish(Clock::time_point deadline) {
  Result result;
  std::string text;
  while (result.trouble.empty() && !text.ends_with(done_line)) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    pollfd readable{pipe_, POLLIN, 0};
    std::array<char, 4096> block{};
    if (poll(&readable, 1, static_cast<int>(std::max<long>(left, 0))) == 0) {
      result.trouble = "did not answer in time";
    } else if (const ssize_t size = read(pipe_, block.data(), block.size()); size > 0) {
      text.append(block.data(), static_cast<std::size_t>(size));
    } else {
      int status = 0;
      waitpid(std::exchange(process_, -1), &status, 0);
      result.trouble =
          WIFSIGNALED(status) ? std::string("crashed (") + strsignal(WTERMSIG(status)) + ")" : "ended early";
    }
  }
  // A line that was cut off has no end, and is dropped.
  std::istringstream lines(
      text.substr(0, text.ends_with(done_line) ? text.size() - done_line.size() : text.rfind('\n') + 1));
  for (std::string line; std::getline(lines, line);) result.lines.push_back(line);
  return result;
}

}  // namespace glferry::detail
