#include <CLI/CLI.hpp>
#include <glferry/config.hpp>
#include <iostream>

#include "doctor/findings.hpp"
#include "doctor/probes.hpp"
#include "doctor/report.hpp"

namespace {

int run_doctor(bool as_json) {
  using namespace glferry::doctor;
  const Facts facts = examine_machine();
  std::cout << (as_json ? report_as_json(facts) : report_as_text(facts));
  return best_trial(facts) != nullptr ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Tools for programs that use CUDA with OpenGL.", "glferry");
  app.set_version_flag("--version", glferry::version());
  app.require_subcommand(1);

  bool as_json = false;
  app.add_subcommand("doctor", "Say what this machine can do, and how to mend it. Exits 0 if any transport works.")
      ->add_flag("--json", as_json, "Print one JSON object");

  CLI11_PARSE(app, argc, argv);
  return run_doctor(as_json);
} catch (const std::exception& error) {
  std::cerr << "glferry: " << error.what() << '\n';
  return 2;
}
