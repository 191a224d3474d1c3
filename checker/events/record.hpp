#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

/// An enumeration that is stored by name, so that its values may be reordered.
#define GLFERRY_NAMED_ENUM(Name, ...)             \
  enum class Name : std::uint8_t { __VA_ARGS__ }; \
  constexpr std::string_view names_of(Name /*unused*/) { return #__VA_ARGS__; }

// A record is one line: `type key=value key.part=value`. Zeros and empty texts are left out, so a field can be added.
// A structure takes part through `static void fields(auto& self, auto& visit)`.
namespace glferry::check {

[[nodiscard]] std::string_view name_in(std::string_view names, std::size_t index);

template <class Enum>
[[nodiscard]] std::string_view name_of(Enum value) {
  return name_in(names_of(value), static_cast<std::size_t>(value));
}

class RecordWriter {
 public:
  explicit RecordWriter(std::string_view type) : line_(type) {}

  template <class T>
  void operator()(std::string_view key, const T& value) {
    if constexpr (std::is_enum_v<T>) {
      if (value != T{}) text(key, name_of(value));
    } else if constexpr (std::is_integral_v<T>) {
      number(key, static_cast<std::uint64_t>(value));
    } else if constexpr (std::is_same_v<T, std::string>) {
      text(key, value);
    } else {
      const std::size_t outer = prefix_.size();
      prefix_.append(key) += '.';
      parts(value);
      prefix_.resize(outer);
    }
  }

  template <class T>
  void parts(const T& value) {
    T::fields(value, *this);
  }
  template <class T>
  void parts(const std::vector<T>& list) {
    number("size", list.size());
    for (std::size_t index = 0; index < list.size(); ++index) (*this)(std::to_string(index), list[index]);
  }

  [[nodiscard]] std::string line() const { return line_ + '\n'; }

 private:
  void number(std::string_view key, std::uint64_t value);
  void text(std::string_view key, std::string_view value);

  std::string line_;
  std::string prefix_;
};

/// Throws `std::runtime_error` for a line that is no record.
class RecordReader {
 public:
  explicit RecordReader(std::string_view line);

  [[nodiscard]] const std::string& type() const { return type_; }

  template <class T>
  [[nodiscard]] T as() {
    T value{};
    parts(value);
    return value;
  }

  template <class T>
  void operator()(std::string_view key, T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(choice(key, names_of(value)));
    } else if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(number(key));
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = text(key);
    } else {
      const std::size_t outer = prefix_.size();
      prefix_.append(key) += '.';
      parts(value);
      prefix_.resize(outer);
    }
  }

 private:
  template <class T>
  void parts(T& value) {
    T::fields(value, *this);
  }
  template <class T>
  void parts(std::vector<T>& list) {
    list.resize(list_size());
    for (std::size_t index = 0; index < list.size(); ++index) (*this)(std::to_string(index), list[index]);
  }

  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::uint64_t number(std::string_view key) const;
  [[nodiscard]] std::size_t choice(std::string_view key, std::string_view names) const;
  [[nodiscard]] std::size_t list_size() const;

  std::string type_;
  std::map<std::string, std::string> values_;
  std::string prefix_;
};

template <class T>
[[nodiscard]] std::string to_record(std::string_view type, const T& value) {
  RecordWriter writer(type);
  writer.parts(value);
  return writer.line();
}

}  // namespace glferry::check
