#include "call.hpp"

#include <fmt/format.h>
#include <frameobject.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <map>
#include <set>
#include <thread>

namespace glferry::python {
namespace {

// In the order of `ErrorCode`.
constexpr std::array code_names{"no_gl_context",  "wrong_thread",     "wrong_context",    "wrong_device",
                                "no_device",      "unsupported",      "invalid_argument", "type_mismatch",
                                "too_large",      "out_of_memory",    "moved_from",       "in_use",
                                "object_changed", "stream_capturing", "launch_refused",   "kernel_fault",
                                "out_of_bounds",  "self_wait",        "driver_failure"};
static_assert(code_names.size() == static_cast<std::size_t>(ErrorCode::driver_failure) + 1);

thread_local PyThreadState* released_state = nullptr;

std::atomic<int> calls_without_gil{0};

void release_gil() noexcept {
  ++calls_without_gil;
  released_state = PyEval_SaveThread();
}

void take_gil() noexcept {
  --calls_without_gil;
  try {
    PyEval_RestoreThread(released_state);
  } catch (const abi::__forced_unwind&) {
    park_thread();
  }
}

std::string module_of(nb::handle frame) {
  std::string name;
  nb::try_cast(frame.attr("f_globals").attr("get")("__name__"), name);
  return name;
}

/// Null for the package's own files. The names are kept, since objects remember where they were made.
const char* file_of(PyFrameObject* frame) {
  static PyObject* const files = PyDict_New();
  const nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(frame)));
  PyObject* const name = reinterpret_cast<PyCodeObject*>(code.ptr())->co_filename;
  PyObject* file = PyDict_GetItem(files, name);
  if (file == nullptr) {
    const bool is_ours = module_of(reinterpret_cast<PyObject*>(frame)).starts_with("glferry.");
    const nb::object entry = is_ours ? nb::none() : nb::handle(name).attr("encode")("utf-8", "replace");
    file = PyDict_SetDefault(files, name, entry.ptr());
    if (file == nullptr) throw nb::python_error();
  }
  return file != Py_None ? PyBytes_AS_STRING(file) : nullptr;
}

Site caller_site() {
  nb::object frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  while (frame.is_valid()) {
    auto* const current = reinterpret_cast<PyFrameObject*>(frame.ptr());
    if (const char* file = file_of(current)) return {file, PyFrame_GetLineNumber(current), {}};
    frame = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetBack(current)));
  }
  return {};
}

void raise_in_python(const Error& error) {
  try {
    const nb::object raised = helper("glferry._errors", "from_library")(
        code_names.at(static_cast<std::size_t>(error.code())), nb::bytes(error.what()));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  } catch (nb::python_error& instead) {
    instead.restore();
  }
}

}  // namespace

Call::Call(const char* function) : name(function), site(caller_site()) {}

void Call::refuse(ErrorCode code, std::string_view cause, std::string_view fix) const {
  const char* problem = "cannot be done now";
  if (code == ErrorCode::invalid_argument) problem = "was given a bad argument";
  if (code == ErrorCode::type_mismatch) problem = "was given the wrong type";
  if (code == ErrorCode::wrong_device) problem = "was given the wrong device";
  throw Error(code, fmt::format("{} {}", name, problem), name, site, cause, fix);
}

void Call::refuse_type(std::string_view argument, nb::handle value, std::string_view wanted) const {
  refuse(ErrorCode::type_mismatch, fmt::format("`{}` has the type {}.", argument, Py_TYPE(value.ptr())->tp_name),
         fmt::format("Give {}.", wanted));
}

Claim::Claim(bool* busy, const Call& call) : busy_(busy) {
  if (busy == nullptr) return;
  if (*busy) {
    call.refuse(ErrorCode::in_use, "Another call is using this scope, frame or channel end.",
                "Use each from one thread at a time.");
  }
  *busy = true;
}

Claim::~Claim() {
  if (busy_ != nullptr) *busy_ = false;
}

GilRelease::GilRelease() noexcept { release_gil(); }
GilRelease::~GilRelease() { take_gil(); }

void check_signals() {
  take_gil();
  const std::exception_ptr raised = PyErr_CheckSignals() != 0 ? std::make_exception_ptr(nb::python_error()) : nullptr;
  release_gil();
  if (raised) std::rethrow_exception(raised);
}

void park_thread() noexcept {
  for (;;) pause();
}

// This runs after the interpreter, and before the drivers' exit handlers. No call can begin by then, and one that
// waits for a channel or a window parks at its next check for signals.
void delay_exit_for_calls() {
  pthread_atfork(nullptr, nullptr, [] { calls_without_gil = 0; });
  Py_AtExit([] {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    while (calls_without_gil > 0 && std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
}

Helper helper(const char* module, const char* function) {
  static auto* const found = new std::map<std::pair<const char*, const char*>, Helper>;
  if (const auto earlier = found->find({module, function}); earlier != found->end()) return earlier->second;
  return found->emplace(std::pair(module, function), Helper(nb::module_::import_(module).attr(function))).first->second;
}

std::string describe(const nb::python_error& error) {
  return nb::cast<std::string>(helper("glferry._errors", "describe")(error.value()));
}

std::string calling_module() {
  PyFrameObject* const frame = PyEval_GetFrame();
  return frame != nullptr ? module_of(reinterpret_cast<PyObject*>(frame)) : "";
}

const char* interned(const std::string& text) {
  static auto* const texts = new std::set<std::string>;  // Never freed: objects may outlive static ones.
  return texts->insert(text).first->c_str();
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      raise_in_python(error);
    }
  });
}

}  // namespace glferry::python
