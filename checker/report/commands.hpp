#pragma once

#include <string>
#include <vector>

// `glferry check` and `glferry explain`. Each returns its exit status, and throws for bad options or files.
namespace glferry::check {

struct CheckOptions {
  std::vector<std::string> command;
  std::vector<std::string> suppressions;
  std::string json;
  std::string record;
  std::string replay;
};

[[nodiscard]] int run_check(const CheckOptions& options);

/// With no words it lists the rules.
[[nodiscard]] int run_explain(const std::vector<std::string>& words);
/// The text of docs/rules.md.
[[nodiscard]] std::string rules_as_markdown();

}  // namespace glferry::check
