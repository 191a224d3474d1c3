// The checker works on a whole process, so each side of this case is this program again, in a child.
#include "check_case.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "cases.hpp"
#include "classic.hpp"

namespace glferry::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t frames = 360;

/// In the kit, or in the build tree.
fs::path find_command(const fs::path& self) {
  const fs::path in_kit = self.parent_path() / "../prefix/bin/glferry";
  return fs::exists(in_kit) ? in_kit : self.parent_path() / "../cli/glferry";
}

/// A process that runs one pass for each request, and answers with its count of wrong frames.
class Worker {
 public:
  explicit Worker(std::vector<std::string> command) {
    std::vector<char*> arguments(command.size() + 1);
    std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw std::runtime_error("no socket pair");
    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    const int error = posix_spawn(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    socket_ = ends[0];
    if (error != 0) throw std::runtime_error("cannot run " + command[0]);
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    close(socket_);
    waitpid(process_, nullptr, 0);
  }

  [[nodiscard]] Contender contender(std::string name, std::uint64_t& wrong_frames) const {
    return {std::move(name), [this, &wrong_frames](const Pass& pass) {
              std::uint64_t wrong = 0;
              if (send(socket_, &pass, sizeof pass, MSG_NOSIGNAL) < 0 ||
                  recv(socket_, &wrong, sizeof wrong, MSG_WAITALL) <= 0)
                throw std::runtime_error("the loop's process ended");
              wrong_frames += wrong;
            }};
  }

 private:
  pid_t process_ = 0;
  int socket_ = -1;
};

}  // namespace

int serve_classic_loop() {
  Stage stage;
  Mappable buffer = Mappable::buffers(1, words_per_mebibyte * sizeof(Word));
  const Contender loop = stage.each_frame("", [&](FrameId frame) {
    buffer.map(stage.stream());
    write_words(static_cast<Word*>(buffer.pointer(0)), words_per_mebibyte, frame.seed, stage.stream());
    buffer.unmap(stage.stream());
    stage.draw_buffer(buffer.name(0), words_per_mebibyte, frame);
  });
  for (Pass pass{}; recv(STDIN_FILENO, &pass, sizeof pass, MSG_WAITALL) > 0;) {
    loop.run(pass);
    const std::uint64_t wrong = stage.take_wrong_frames();
    send(STDIN_FILENO, &wrong, sizeof wrong, MSG_NOSIGNAL);
  }
  return 0;
}

Row check_overhead() {
  const fs::path self = fs::read_symlink("/proc/self/exe");
  const fs::path report_path = fs::temp_directory_path() / fmt::format("glferry-bench-{}.json", getpid());
  Row row;
  {
    const Worker checked({find_command(self), "check", "--json", report_path, "--", self, classic_loop_option});
    const Worker alone({self, classic_loop_option});
    std::uint64_t wrong = 0;
    row = measure({checked.contender("under glferry check", wrong), alone.contender("alone", wrong)}, frames,
                  [&wrong] { return std::exchange(wrong, 0); });
  }
  const auto report = nlohmann::json::parse(std::ifstream(report_path));
  fs::remove(report_path);
  const std::uint64_t calls = report.at("interop_calls");
  row.remark =
      fmt::format("The checker saw {} interop calls, and had {} findings.", calls, report.at("findings").size());
  row.other_targets_met = calls >= std::uint64_t{3} * frames * timed_runs && report.at("findings").empty();
  return row;
}

}  // namespace glferry::bench
