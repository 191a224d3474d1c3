#pragma once

#include "report/process_log.hpp"
#include "report/suppressions.hpp"

namespace glferry::check {

/// A call, as the program's author knows it.
struct Place {
  std::string function;       ///< Empty for no call.
  std::vector<Frame> frames;  ///< The program's own.

  /// The frame that is most likely the author's, or null if none has a line.
  [[nodiscard]] const Frame* source() const;
};

/// A finding and its repeats, from all of a run's processes.
struct Entry {
  Finding finding;
  Place call;
  Place earlier;
  Word count = 0;
  bool is_suppressed = false;
};

struct Report {
  std::vector<Entry> entries;  ///< Errors first, and otherwise in the order of their first time.
  Word interop_calls = 0;
  Word suppressed = 0;
  bool lost_findings = false;
  std::vector<std::string> notes;  ///< What limits it.

  [[nodiscard]] std::size_t count(Severity severity) const;
};

[[nodiscard]] Report make_report(const std::vector<ProcessLog>& logs, const Suppressions& suppressions);

[[nodiscard]] std::string as_text(const Report& report);
[[nodiscard]] std::string as_json(const Report& report);

/// Breaks `text` into lines that fit a terminal. `start` begins the first, and blanks the others.
[[nodiscard]] std::string paragraph(std::string_view start, std::string_view text);

}  // namespace glferry::check
