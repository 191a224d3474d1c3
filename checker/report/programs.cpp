#include "report/programs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "events/journal.hpp"

namespace glferry::check {
namespace {

namespace fs = std::filesystem;

/// Forks, prepares the child and starts `command` there. Returns its process, or the negated errno.
pid_t start(const std::vector<std::string>& command, const auto& prepare) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  std::array<int, 2> failure{};
  if (pipe2(failure.data(), O_CLOEXEC) != 0) return -errno;
  const pid_t child = fork();
  int error = errno;
  if (child == 0) {
    prepare();
    execvp(arguments[0], arguments.data());
    error = errno;
    _exit(write(failure[1], &error, sizeof error) > 0 ? 127 : 126);
  }
  close(failure[1]);
  const bool failed = child < 0 || read(failure[0], &error, sizeof error) > 0;
  close(failure[0]);
  if (failed && child > 0) waitpid(child, nullptr, 0);
  return failed ? -error : child;
}

fs::path find_interceptor(const fs::path& folder) {
  if (!GLFERRY_HAS_CUDA)
    throw std::runtime_error("this glferry was built with no CUDA toolkit, so it can only --replay");
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path installed = (here / GLFERRY_INTERCEPTOR_FOLDER / GLFERRY_INTERCEPTOR).lexically_normal();
  fs::path library = fs::exists(here / GLFERRY_INTERCEPTOR) ? here / GLFERRY_INTERCEPTOR : installed;
  if (!fs::exists(library))
    throw std::runtime_error(fmt::format("{} is missing; install glferry again", library.string()));

  // LD_PRELOAD has no way to quote its separators.
  const auto is_plain = [](const fs::path& path) { return path.string().find_first_of(" :$") == std::string::npos; };
  if (is_plain(library)) return library;
  fs::path link = folder / GLFERRY_INTERCEPTOR;
  if (!is_plain(link))
    throw std::runtime_error("glferry's path and TMPDIR both hold a space, a colon or a $; change one");
  fs::create_symlink(library, link);
  return link;
}

void prepend(const char* variable, const std::string& value) {
  const char* old = std::getenv(variable);
  setenv(variable, (old != nullptr && old[0] != '\0' ? value + ':' + old : value).c_str(), 1);
}

/// False if the program has had the signal already, from the terminal, or sent it itself.
bool is_to_pass_on(const siginfo_t& signal, pid_t child) {
  const int number = signal.si_signo;
  if (number == SIGCHLD) return false;
  if (signal.si_code != SI_KERNEL) return signal.si_pid != child;
  // A terminal that closes tells only its session's leader.
  const bool went_to_group =
      number == SIGINT || number == SIGQUIT || number == SIGWINCH || (number == SIGHUP && getsid(0) != getpid());
  return !went_to_group || getpgid(child) != getpgrp();
}

}  // namespace

Ending run_watched(const std::vector<std::string>& command, const fs::path& folder, bool record) {
  const fs::path interceptor = find_interceptor(folder);
  // They stay blocked, so that a second Ctrl-C does not cost the report.
  sigset_t awaited;
  sigset_t original;
  sigfillset(&awaited);
  for (const int number : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) sigdelset(&awaited, number);
  sigprocmask(SIG_BLOCK, &awaited, &original);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);

  const pid_t child = start(command, [&] {
    prepend("LD_PRELOAD", interceptor);
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");  // It would refuse to come second.
    setenv(folder_variable, folder.c_str(), 1);
    record ? setenv(record_variable, "1", 1) : unsetenv(record_variable);
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // The one signal that cannot be passed on.
    std::signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &original, nullptr);
  });
  if (child < 0)
    throw StartFailure(fmt::format("cannot run {}: {}", command[0], std::strerror(-child)),
                       child == -ENOENT ? 127 : 126);

  int status = 0;
  bool met_ctrl_c = false;
  for (siginfo_t signal{}; signal.si_signo != SIGCHLD || waitpid(child, &status, WNOHANG) == 0;) {
    if (sigwaitinfo(&awaited, &signal) < 0) continue;
    met_ctrl_c |= signal.si_signo == SIGINT && signal.si_code == SI_KERNEL;
    if (is_to_pass_on(signal, child)) kill(child, signal.si_signo);
  }
  if (!WIFSIGNALED(status)) return {WEXITSTATUS(status)};
  return {128 + WTERMSIG(status), WTERMSIG(status), met_ctrl_c && WTERMSIG(status) == SIGINT};
}

void end_by_ctrl_c() {
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  std::raise(SIGINT);
  sigprocmask(SIG_UNBLOCK, &interrupt, nullptr);
}

std::string output_of(const std::vector<std::string>& command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return "";
  const pid_t child = start(command, [&] {
    dup2(ends[1], STDOUT_FILENO);
    fcntl(STDOUT_FILENO, F_SETFD, 0);  // If ours was closed, the pipe may have had that number already.
    if (const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC); nowhere >= 0) dup2(nowhere, STDERR_FILENO);
  });
  close(ends[1]);
  std::string output;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(ends[0], block.data(), block.size())) > 0;) output.append(block.data(), size);
  close(ends[0]);
  if (child > 0) waitpid(child, nullptr, 0);
  return output;
}

}  // namespace glferry::check
