#include "callbacks.hpp"

#include <mutex>

namespace glferry::python {
namespace {

/// Python ends or parks a thread that asks for the GIL during exit, and the process waits for the window thread.
struct Gate {
  std::recursive_mutex mutex;
  bool open = true;
};

Gate& gate() {
  static auto* const instance = new Gate;  // Never freed: the window thread outlives static objects.
  return *instance;
}

thread_local int depth = 0;

bool in_python(const std::function<bool()>& action) {
  const std::scoped_lock lock(gate().mutex);
  if (!gate().open) return false;
  const nb::gil_scoped_acquire gil;
  const std::unique_ptr<int, void (*)(int*)> inside(&++depth, [](int* count) { --*count; });
  return action();
}

}  // namespace

Callback::Callback(nb::object function)
    : function_(function.release().ptr(), [](PyObject* owned) {
        const auto drop = [owned] {
          Py_DECREF(owned);
          return true;
        };
        PyGILState_Check() != 0 ? drop() : in_python(drop);
      }) {}

bool Callback::operator()(const std::function<bool(nb::handle)>& call) const {
  // The function may replace itself, and with it this object.
  return in_python([&call, function = function_] { return call(function.get()); });
}

bool Callback::runs_on_this_thread() { return depth > 0; }

void Callback::stop_all() {
  without_gil([] {
    const std::scoped_lock lock(gate().mutex);
    gate().open = false;
  });
}

}  // namespace glferry::python
