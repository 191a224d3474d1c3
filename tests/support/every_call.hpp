#pragma once

#include <functional>

#include "fixture.hpp"

namespace glferry::test {

/// Calls every public function, also in ways that fail, and `after_each` between them. It makes no
/// GL or CUDA call of its own that changes state, and queues its work on `stream`.
void call_every_public_function(Context& ferry, Stream stream, const std::function<void()>& after_each);

}  // namespace glferry::test
