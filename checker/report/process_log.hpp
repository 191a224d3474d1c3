#pragma once

#include <filesystem>

#include "events/journal.hpp"

namespace glferry::check {

/// What one process of a run did wrong, with its stacks in source lines.
struct ProcessLog {
  std::map<std::uint32_t, Stack> stacks;
  std::vector<Finding> findings;
  std::vector<Word> repeats;  ///< Of each finding.
  Word interop_calls = 0;
  Word external_memory_imports = 0;
  Word unread_launches = 0;
  Word findings_not_kept = 0;
  bool is_running = false;

  /// It could not write them to its journal.
  [[nodiscard]] bool lost_findings() const {
    return findings_not_kept > 0 && findings.size() < Counters::most_findings;
  }

  static void fields(auto& self, auto& visit) {
    visit("external_memory_imports", self.external_memory_imports), visit("unread_launches", self.unread_launches);
    visit("is_running", self.is_running);
  }
};

/// Reads the journals of a run that has ended. If there is a `trace`, their events go there.
[[nodiscard]] std::vector<ProcessLog> read_journals(const std::filesystem::path& folder, std::ostream* trace);
/// Puts a trace's events before the rules again.
[[nodiscard]] std::vector<ProcessLog> replay(const std::string& path);

}  // namespace glferry::check
