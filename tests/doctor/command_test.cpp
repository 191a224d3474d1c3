#include <gmock/gmock.h>
#include <sys/wait.h>

#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>

namespace {

using nlohmann::json;
using testing::HasSubstr;

struct Outcome {
  int status;
  std::string output;
};

/// `timeout` turns a doctor that hangs into a failure.
Outcome doctor(const std::string& variables, const std::string& options = "--json") {
  const std::string command = "env " + variables + " timeout 20 '" GLFERRY_COMMAND "' doctor " + options + " 2>&1";
  std::FILE* pipe = popen(command.c_str(), "r");
  std::string output;
  std::array<char, 4096> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), pipe)) output.append(block.data(), size);
  return {WEXITSTATUS(pclose(pipe)), output};
}

TEST(DoctorCommand, MovesDataAndLeavesNoFile) {
  const std::filesystem::path home = testing::TempDir() + "glferry-doctor-" + std::to_string(getpid());
  std::filesystem::create_directory(home);
  const Outcome outcome = doctor("-u XDG_CACHE_HOME -u DISPLAY HOME='" + home.string() + "'", "");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, testing::ContainsRegex("staged +works: [0-9.]+ GB/s"));
  EXPECT_TRUE(std::filesystem::is_empty(home));
  std::filesystem::remove_all(home);
}

TEST(DoctorCommand, WithNoGlItFailsAndSaysWhy) {
  const Outcome outcome = doctor("-u DISPLAY -u WAYLAND_DISPLAY __EGL_VENDOR_LIBRARY_FILENAMES=/no/such/file");
  EXPECT_EQ(outcome.status, 1);
  const json report = json::parse(outcome.output);
  EXPECT_TRUE(report.at("device").is_null() && report.at("transport").is_null());
  EXPECT_EQ(report.at("findings").back().at("name"), "no-gl");
}

TEST(DoctorCommand, OddVariablesStayText) {
  const Outcome outcome = doctor("GLFERRY_TRANSPORT='\"{}\\\xff'");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(json::parse(outcome.output).at("findings").back().at("cause").get<std::string>(), HasSubstr("\"{}\\"));
}

#if GLFERRY_HAS_CUDA
TEST(DoctorCommand, SurvivesADriverThatCrashesOrHangs) {
  for (const auto& [variable, trouble] : {std::pair{"", "crashed"}, {"BROKEN_DRIVER_HANGS=1", "did not answer"}}) {
    const Outcome outcome = doctor(std::string("LD_LIBRARY_PATH='" BROKEN_DRIVER_FOLDER "' ") + variable);
    EXPECT_EQ(outcome.status, 1);
    const json report = json::parse(outcome.output);
    EXPECT_EQ(report.at("findings").at(0).at("name"), "driver-failed");
    EXPECT_THAT(report.at("findings").at(0).at("cause").get<std::string>(),
                HasSubstr(std::string("CUDA: The driver ") + trouble));
    EXPECT_EQ(report.at("facts").at("trials").size(), 3);
  }
}
#endif

}  // namespace
