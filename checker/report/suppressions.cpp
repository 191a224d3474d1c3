#include "report/suppressions.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "rules/table.hpp"

namespace glferry::check {
namespace {

constexpr std::string_view blanks = " \t\r";

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view without_comment(std::string_view line) {
  return trim(line.starts_with('#') ? "" : line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

/// Shows what an editor does not, such as a no-break space.
std::string shown(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string result;
  for (const unsigned char byte : text.substr(0, longest))
    result += byte >= ' ' && byte <= '~' ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
  return text.size() > longest ? result + "..." : result;
}

bool matches(const std::string& pattern, const std::string& text) {
  return !text.empty() && (pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0);
}

bool matches_end(const std::string& pattern, const std::string& path) {
  return matches(pattern, path) || matches("*/" + pattern, path);
}

/// A compiler keeps a path as it was given, as in `build/../third_party/a.cu`.
std::string without_dots(const std::filesystem::path& path) { return path.lexically_normal(); }

bool matches(const std::string& kind, const std::string& pattern, const Frame& frame) {
  if (kind == "library") return matches(pattern, frame.module);
  if (kind == "file")
    return matches_end(pattern, frame.file) || matches_end(without_dots(pattern), without_dots(frame.file));
  return matches(pattern, frame.function);
}

}  // namespace

Suppressions::Entry Suppressions::parse(std::string_view line) {
  const std::string_view rule = line.substr(0, line.find_first_of(blanks));
  if (rule != "*" && find_rule(rule) == nullptr)
    throw std::runtime_error(
        fmt::format("\"{}\" is no rule. `glferry explain` lists them, and * means all.", shown(rule)));
  const std::string_view where = trim(line.substr(rule.size()));
  if (where.empty()) return {std::string(rule)};

  const std::size_t colon = where.find(':');
  const std::string_view kind = trim(where.substr(0, colon));
  if (colon == std::string_view::npos || (kind != "library" && kind != "function" && kind != "file" && kind != "label"))
    throw std::runtime_error(fmt::format("\"{}\" must begin with library:, function:, file: or label:.", shown(where)));
  const std::string_view pattern = trim(where.substr(colon + 1));
  if (pattern.empty()) throw std::runtime_error(fmt::format("{}: needs a pattern.", kind));
  if (kind == "library" && pattern.find('/') != std::string_view::npos)
    throw std::runtime_error("library: takes a file's name, with no folder.");
  return {std::string(rule), std::string(kind), std::string(pattern)};
}

void Suppressions::read(const std::string& path) {
  std::ifstream file(path);
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    if (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);  // On any line, since files get joined.
    try {
      if (line.find('\0') != std::string::npos)
        throw std::runtime_error("this is UTF-16 or no text. Save it as UTF-8.");
      if (trim(line).find('\r') != std::string::npos)
        throw std::runtime_error("its lines end in CR alone. Save it with LF or CRLF.");
      if (const std::string_view text = without_comment(line); !text.empty()) entries_.push_back(parse(text));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}, line {}: {}", path, number, error.what()));
    }
  }
  if (!file.eof()) throw std::runtime_error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
}

bool Suppressions::cover(const Finding& finding, const Stack& stack) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    if (entry.rule != "*" && entry.rule != finding.rule) return false;
    if (entry.kind.empty()) return true;
    if (entry.kind == "label") return matches(entry.pattern, finding.object.label);
    return std::ranges::any_of(stack.frames,
                               [&](const Frame& frame) { return matches(entry.kind, entry.pattern, frame); });
  });
}

}  // namespace glferry::check
