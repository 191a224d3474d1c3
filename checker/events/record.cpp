#include "events/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace glferry::check {
namespace {

std::string_view take_word(std::string_view& text, std::string_view separators) {
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(word.size());
  return word;
}

std::uint64_t parse_number(std::string_view digits, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end()) throw std::runtime_error(fmt::format("\"{}\" is no number", digits));
  return value;
}

}  // namespace

std::string_view name_in(std::string_view names, std::size_t index) {
  for (; index > 0; --index) take_word(names, ", ");
  return take_word(names, ", ");
}

void RecordWriter::number(std::string_view key, std::uint64_t value) {
  if (value != 0) text(key, value >> 32U == 0 ? std::to_string(value) : fmt::format("{:#x}", value));
}

void RecordWriter::text(std::string_view key, std::string_view value) {
  if (value.empty()) return;
  line_ += fmt::format(" {}{}=", prefix_, key);
  for (const unsigned char letter : value) {
    if (letter > ' ' && letter <= '~' && letter != '%') {
      line_ += static_cast<char>(letter);
    } else {
      line_ += fmt::format("%{:02x}", letter);
    }
  }
}

RecordReader::RecordReader(std::string_view line) : type_(take_word(line, " \r")) {
  for (std::string_view word = take_word(line, " \r"); !word.empty(); word = take_word(line, " \r")) {
    const std::size_t sign = word.find('=');
    if (sign == std::string_view::npos) throw std::runtime_error(fmt::format("\"{}\" is not KEY=VALUE", word));
    std::string& value = values_[std::string(word.substr(0, sign))];
    for (std::size_t at = sign + 1; at < word.size(); at += word[at] == '%' ? 3 : 1)
      value += word[at] == '%' ? static_cast<char>(parse_number(word.substr(at + 1, 2), 16)) : word[at];
  }
}

std::string RecordReader::text(std::string_view key) const {
  const auto found = values_.find(prefix_ + std::string(key));
  return found != values_.end() ? found->second : std::string();
}

std::uint64_t RecordReader::number(std::string_view key) const {
  const std::string digits = text(key);
  if (digits.empty()) return 0;
  return digits.starts_with("0x") ? parse_number(digits.substr(2), 16) : parse_number(digits, 10);
}

std::size_t RecordReader::choice(std::string_view key, std::string_view names) const {
  const std::string chosen = text(key);
  if (chosen.empty()) return 0;
  for (std::size_t index = 0; !names.empty(); ++index) {
    if (take_word(names, ", ") == chosen) return index;
  }
  throw std::runtime_error(fmt::format("\"{}\" is no known {}", chosen, key));
}

std::size_t RecordReader::list_size() const {
  constexpr std::uint64_t longest = 1U << 20U;
  const std::uint64_t size = number("size");
  if (size > longest) throw std::runtime_error(fmt::format("a list of {} is too long", size));
  return size;
}

}  // namespace glferry::check
