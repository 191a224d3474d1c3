#pragma once

#include <array>
#include <tuple>

#include "events/event.hpp"

// What a watched process leaves for the command, in a folder that the command made. It is written at once, so it
// outlasts a crash. `NAME` holds `stack`, `finding` and `event` records, and `NAME.counts` holds the counters.
namespace glferry::check {

inline constexpr const char* folder_variable = "GLFERRY_CHECK_FOLDER";
inline constexpr const char* record_variable = "GLFERRY_CHECK_RECORD";
inline constexpr const char* counters_suffix = ".counts";

struct Frame {
  std::string module;
  Word offset = 0;
  std::string function;
  std::string file;
  int line = 0;

  static void fields(auto& self, auto& visit) {
    visit("module", self.module), visit("offset", self.offset), visit("function", self.function);
    visit("file", self.file), visit("line", self.line);
  }
};

struct Stack {
  std::uint32_t number = 0;
  std::vector<Frame> frames;  ///< The innermost comes first.
  std::string entry;          ///< The runtime's or library's function through which the program reached the driver.

  static void fields(auto& self, auto& visit) {
    visit("number", self.number), visit("entry", self.entry), visit("frames", self.frames);
  }
};

GLFERRY_NAMED_ENUM(Severity, error, advice)

struct Finding {
  std::string rule;
  Severity severity{};
  std::string message;
  GlObject object;
  CallSite call;
  CallSite earlier;
  /// It stands only if the call's stack has this entry, which the process cannot know: that takes its symbols.
  std::string required_entry;

  /// Findings with the same key are repeats. The label is part of it, since a suppression may name one.
  using Key = std::tuple<std::string, Severity, std::uint32_t, std::string>;
  [[nodiscard]] Key key() const { return {rule, severity, call.stack, object.label}; }

  static void fields(auto& self, auto& visit) {
    visit("rule", self.rule), visit("severity", self.severity), visit("message", self.message);
    visit("object", self.object), visit("call", self.call), visit("earlier", self.earlier);
    visit("required_entry", self.required_entry);
  }
};

struct Counters {
  static constexpr std::size_t most_findings = 16384;

  Word interop_calls;
  Word external_memory_imports;
  Word unread_launches;
  Word findings_not_kept;
  std::array<Word, most_findings> repeats;  ///< Of each `finding` record, in their order.
};

}  // namespace glferry::check
