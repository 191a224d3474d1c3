#pragma once

#include <functional>
#include <memory>

#include "call.hpp"

namespace glferry::python {

/// A Python function for the window thread. It may be copied, called and dropped without the GIL.
class Callback {
 public:
  explicit Callback(nb::object function);

  /// `call` gets the function, with the GIL. False once the interpreter has begun to exit.
  bool operator()(const std::function<bool(nb::handle)>& call) const;

  [[nodiscard]] static bool runs_on_this_thread();
  /// Waits for a callback that is running, and lets no more in.
  static void stop_all();

 private:
  std::shared_ptr<PyObject> function_;
};

}  // namespace glferry::python
