#pragma once

#include <cxxabi.h>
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
  /// The argument should have been `wanted`.
  [[noreturn]] void refuse_type(std::string_view argument, nb::handle value, std::string_view wanted) const;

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

/// At exit Python before 3.14 ends a daemon thread by unwinding it, which would abort the process. It stops here
/// instead.
[[noreturn]] void park_thread() noexcept;
/// Lets the process exit only once no daemon thread is inside a driver.
void delay_exit_for_calls();

/// A Python function that is never freed, or None.
class Helper {
 public:
  explicit Helper(nb::object function) : function_(function.release()) {}

  explicit operator bool() const { return !function_.is_none(); }

  template <class... Arguments>
  nb::object operator()(Arguments&&... arguments) const {
    try {
      return function_(std::forward<Arguments>(arguments)...);
    } catch (const abi::__forced_unwind&) {
      park_thread();
    }
  }

 private:
  nb::handle function_;
};

/// A function of a module, such as the package's Python half. Both names are literals.
Helper helper(const char* module, const char* function);
/// Its type and text.
std::string describe(const nb::python_error& error);
/// The `__name__` of the module that is calling.
std::string calling_module();
/// The same text, for as long as the process lives.
const char* interned(const std::string& text);

void translate_errors();

}  // namespace glferry::python
