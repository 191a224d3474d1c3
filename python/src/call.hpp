#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include <glferry/error.hpp>
#include <string>
#include <string_view>

namespace glferry::python {

namespace nb = nanobind;
using namespace nb::literals;

/// One call from Python, with the line of the nearest caller outside the package.
struct Call {
  explicit Call(const char* function);

  [[noreturn]] void refuse(ErrorCode code, std::string_view cause, std::string_view fix) const;
  [[noreturn]] void refuse_value(std::string_view cause, std::string_view fix) const {
    refuse(ErrorCode::invalid_argument, cause, fix);
  }
  /// `name` should have been `wanted`.
  [[noreturn]] void refuse_type(std::string_view name, nb::handle value, std::string_view wanted) const;

  const char* name;
  Site site;
};

/// Keeps a second thread, or a signal handler, out of a scope, frame or channel end while the GIL is released.
class Claim {
 public:
  /// A null flag claims nothing.
  Claim(bool* busy, const Call& call);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

 private:
  bool* busy_;
};

/// Unlike nanobind's, it survives a daemon thread's return into an interpreter that has shut down.
class GilRelease {
 public:
  GilRelease() noexcept;
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease();
};

template <class Action>
decltype(auto) without_gil(const Action& action) {
  const GilRelease released;
  return action();
}

/// Inside `without_gil`: runs Python's signal handlers, and throws what they raise.
void check_signals();

/// A function of the package's Python half.
nb::object helper(const char* module, const char* function);
/// Its type and text.
std::string describe(const nb::python_error& error);
/// The `__name__` of the module that is calling.
std::string calling_module();
/// The same text, for as long as the process lives.
const char* interned(const std::string& text);

void translate_errors();

}  // namespace glferry::python
