#include <fmt/core.h>

#include <algorithm>

#include "report/report.hpp"
#include "rules/gl_names.hpp"
#include "rules/table.hpp"

namespace glferry::check {
namespace {

constexpr std::size_t width = 110;
constexpr std::size_t frames_shown = 3;

std::string plural(Word count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

/// A label may hold anything, and must not steer the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, '?');
  return text;
}

std::string describe(const Frame& frame) {
  const std::string where = frame.line != 0 ? fmt::format("{}:{}", frame.file, frame.line)
                                            : fmt::format("{}+{:#x}", frame.module, frame.offset);
  constexpr std::size_t longest = 60;
  std::string function = frame.function;
  if (function.size() > longest) function.replace(longest, std::string::npos, "...");
  return printable(function.empty() ? where : where + ", in " + function);
}

std::string describe(std::string_view start, const Place& place) {
  if (place.function.empty()) return "";
  std::string text = std::string(start) + place.function;
  const Frame* source = place.source();
  // Frames with no line count only where they show which library made the call.
  for (std::size_t shown = 0; const Frame& frame : place.frames) {
    const bool is_wanted = frame.line != 0 || source == nullptr || shown == 0;
    if (&frame != source && (!is_wanted || shown >= frames_shown)) continue;
    text += shown++ == 0 ? " at " : '\n' + std::string(start.size() + 2, ' ') + "from ";
    text += describe(frame);
  }
  return text + '\n';
}

std::string describe(const Entry& entry) {
  const Finding& finding = entry.finding;
  std::string text = fmt::format("\nglferry: {}: {}{}\n", name_of(finding.severity), finding.rule,
                                 entry.count > 1 ? fmt::format(" ({} times)", entry.count) : "");
  if (finding.object.kind != ObjectKind::foreign) text += "  object:  " + printable(describe(finding.object)) + '\n';
  text += paragraph("  what:    ", printable(finding.message));
  text += describe("  call:    ", entry.call) + describe("  earlier: ", entry.earlier);
  const Rule* rule = find_rule(finding.rule);
  return text + paragraph("  fix:     ", rule != nullptr ? rule->fix : "");
}

std::string summarise(const Report& report) {
  if (report.interop_calls == 0 && report.entries.empty())
    return "glferry: nothing was checked: no interop call was seen. That is no sign that the program is right.\n";
  return fmt::format("glferry: {} and {} in {}{}.\n", plural(report.count(Severity::error), "error", "errors"),
                     plural(report.count(Severity::advice), "piece of advice", "pieces of advice"),
                     plural(report.interop_calls, "interop call", "interop calls"),
                     report.suppressed > 0 ? fmt::format("; {} suppressed", report.suppressed) : "");
}

}  // namespace

std::string paragraph(std::string_view start, std::string_view text) {
  const std::size_t room = width - start.size();
  std::string lines(start);
  while (text.size() > room) {
    const std::size_t end = std::min(text.rfind(' ', room), text.find(' ', room));
    if (end == std::string_view::npos) break;
    lines.append(text.substr(0, end)).append(1, '\n').append(start.size(), ' ');
    text.remove_prefix(end + 1);
  }
  return lines.append(text) + '\n';
}

std::string as_text(const Report& report) {
  std::string text;
  for (const Entry& entry : report.entries) text += describe(entry);
  if (!text.empty()) text += '\n';
  for (const std::string& note : report.notes) text += paragraph("glferry: ", note);
  return text + summarise(report);
}

}  // namespace glferry::check
