#pragma once

#include "events/journal.hpp"

namespace glferry::check {

/// Users keep these files, so every later release must read today's format. docs/checker.md states it.
class Suppressions {
 public:
  /// Throws with the number of the first bad line.
  void read(const std::string& path);
  [[nodiscard]] bool cover(const Finding& finding, const Stack& stack) const;

 private:
  struct Entry {
    std::string rule;
    std::string kind;  ///< Empty for everywhere.
    std::string pattern;
  };

  static Entry parse(std::string_view line);

  std::vector<Entry> entries_;
};

}  // namespace glferry::check
