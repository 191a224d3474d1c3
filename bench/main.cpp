#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

#include "cases.hpp"
#include "check_case.hpp"
#include "commit.hpp"
#include "endurance.hpp"
#include "scaling.hpp"
#include "stage.hpp"
#include "sweep.hpp"

namespace glferry::bench {
namespace {

struct Case {
  const char* name;
  double target;  ///< The baseline's time over glferry's.
  std::function<std::optional<Row>()> run;
  const char* why_skipped = "";  ///< If `run` gives nothing.
};

constexpr Buffers one_mebibyte{1, words_per_mebibyte};
constexpr Buffers twelve_quarters{12, words_per_mebibyte / 4};

const std::vector<Case>& all_cases() {
  static const std::vector<Case> cases{
      {"stream-buffer", 2.7, [] { return stream_buffers(one_mebibyte, 3); }},
      {"stream-buffer-deep", 6.0, [] { return stream_buffers(one_mebibyte, 8); }},
      {"stream-many", 3.2, [] { return stream_buffers(twelve_quarters, 3); }},
      {"stream-image", 2.0, stream_image},
      {"stream-image-pbo", 15, stream_image_against_pixel_buffer},
      {"scope-buffer", 1.0, [] { return scope_buffers(one_mebibyte); }},
      {"scope-many", 1.2, [] { return scope_buffers(twelve_quarters); }},
      {"free-running", 0.95, free_running},
      {"create-buffers", 0, create_buffers},
      {"wrapped-buffer", 0.98, [] { return wrapped_buffer(words_per_mebibyte); }},
      {"staged-buffer", 8, staged_buffer},
      {"staged-mesa", 1.7, staged_mesa, "EGL lists no software device"},
      {"array-to-texture", 2.5, array_to_texture},
      {"texture-to-array", 3.0, texture_to_array},
      {"check-overhead", 0.8, check_overhead},
      {"viewer-open", 0.95, viewer_open, "there is no display"},
      {"viewer-points", 1, viewer_points, "there is no display"},
  };
  return cases;
}

void print(const Row& row) {
  const char* verdict = row.met() ? "met" : "MISSED";
  fmt::print("{}: {:.2f} times, target {}: {}\n", row.name, row.ratio(), row.target,
             row.wrong_frames == 0 ? verdict : fmt::format("VOID, {} wrong frames", row.wrong_frames));
  for (const Timing& timing : row.timings) {
    fmt::print("  {:<28}{:>10.1f} us  ({:.1f} to {:.1f})\n", timing.name, timing.median, timing.fastest,
               timing.slowest);
  }
  if (!row.remark.empty()) fmt::print("  {}\n", row.remark);
  std::fflush(stdout);
}

nlohmann::ordered_json to_json(const Row& row) {
  nlohmann::ordered_json timings = nlohmann::ordered_json::array();
  for (const Timing& timing : row.timings) {
    timings.push_back(
        {{"name", timing.name}, {"median", timing.median}, {"fastest", timing.fastest}, {"slowest", timing.slowest}});
  }
  return {{"case", row.name},
          {"microseconds", row.timings.at(0).median},
          {"baseline_microseconds", row.timings.at(1).median},
          {"wrong_frames", row.wrong_frames},
          {"target", row.target},
          {"met", row.met()},
          {"remark", row.remark},
          {"timings", timings}};
}

/// Prints a line for each conversion, with a star where it misses its target.
nlohmann::ordered_json run_sweep() {
  nlohmann::ordered_json entries = nlohmann::ordered_json::array();
  const std::vector<SweepPoint> points = sweep_conversions();
  fmt::print("{:<34}", "sweep: share of a copy's bandwidth");
  for (const SweepPoint& point : points) {
    if (point.conversion == points.front().conversion)
      fmt::print("{:>11}", fmt::format("{}x{} ", point.size.width, point.size.height));
  }
  for (const SweepPoint& point : points) {
    if (point.size == points.front().size) fmt::print("\n  {:<32}", point.conversion);
    fmt::print("{:>9.0f}%{}", 100 * point.share(), point.share() < point.target ? '*' : ' ');
    entries.push_back({{"conversion", point.conversion},
                       {"width", point.size.width},
                       {"height", point.size.height},
                       {"microseconds", point.microseconds},
                       {"copy_microseconds", point.copy_microseconds},
                       {"target", point.target}});
  }
  fmt::print("\n");
  return entries;
}

int run(const std::vector<std::string>& chosen, const std::string& json_path, std::uint32_t frames) {
  nlohmann::ordered_json report;
  {
    const Context ferry = Context::headless();
    report = {{"gpu", ferry.device_name()},
              {"driver", reinterpret_cast<const char*>(glGetString(GL_VERSION))},
              {"commit", commit}};
  }
  fmt::print("{}\n", report.dump());
  report["rows"] = nlohmann::ordered_json::array();

  const auto is_named = [&chosen](const char* name) { return std::ranges::find(chosen, name) != chosen.end(); };
  const auto is_chosen = [&](const char* name) { return chosen.empty() || is_named(name); };
  const auto save = [&] {
    if (!json_path.empty() && !(std::ofstream(json_path) << report.dump(2) << '\n'))
      throw std::runtime_error("cannot write " + json_path);
  };
  save();
  bool all_right = true;
  for (const Case& entry : all_cases()) {
    if (!is_chosen(entry.name)) continue;
    std::optional<Row> row = entry.run();
    if (!row) {
      fmt::print("{}: skipped, since {}\n", entry.name, entry.why_skipped);
      continue;
    }
    row->name = entry.name;
    row->target = entry.target;
    print(*row);
    all_right &= row->wrong_frames == 0;
    report["rows"].push_back(to_json(*row));
    save();
  }
  if (is_chosen("sweep")) report["sweep"] = run_sweep();
  save();
  if (is_named("scaling")) run_scaling();
  if (is_named("endurance")) all_right &= run_endurance(frames);
  return all_right ? 0 : 1;
}

}  // namespace
}  // namespace glferry::bench

int main(int argc, char** argv) try {
  if (argc == 2 && argv[1] == std::string_view(glferry::bench::classic_loop_option))
    return glferry::bench::serve_classic_loop();
  std::vector<std::string> names{"sweep", "scaling", "endurance"};
  for (const auto& entry : glferry::bench::all_cases()) names.emplace_back(entry.name);
  std::vector<std::string> chosen;
  std::string json_path;
  std::uint32_t frames = 1'000'000;
  CLI::App app("Times glferry beside the best ordinary CUDA and GL code. It fails if a frame is wrong.");
  app.add_option("cases", chosen, "The cases to run; by default all but scaling and endurance")
      ->check(CLI::IsMember(names));
  app.add_option("--json", json_path, "Also write the results to this file");
  app.add_option("--frames", frames, "The length of the endurance case")->check(CLI::Range(50, 1'000'000));
  CLI11_PARSE(app, argc, argv);
  return glferry::bench::run(chosen, json_path, frames);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
