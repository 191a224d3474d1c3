#include "callbacks.hpp"

#include <pthread.h>

#include <mutex>
#include <utility>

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

void close_gate() {
  without_gil([] {
    const std::scoped_lock lock(gate().mutex);
    gate().open = false;
  });
}

}  // namespace

void Callback::set(nb::handle function) const {
  nb::handle(std::exchange(*function_, function.inc_ref().ptr())).dec_ref();
}

bool Callback::operator()(const std::function<bool(nb::handle)>& call) const {
  const std::scoped_lock lock(gate().mutex);
  if (!gate().open) return false;
  const nb::gil_scoped_acquire gil;
  const std::unique_ptr<int, void (*)(int*)> inside(&++depth, [](int* count) { --*count; });
  // The function may replace itself, and with it this object.
  const nb::object running = nb::borrow(function());
  return running.is_valid() && call(running);
}

bool Callback::runs_on_this_thread() { return depth > 0; }

void Callback::stop_all_at_exit() {
  helper("atexit", "register")(nb::cpp_function(&close_gate));
  // A child of `fork` lacks the thread that may have held the gate.
  pthread_atfork(nullptr, nullptr, [] { new (&gate()) Gate; });
}

}  // namespace glferry::python
