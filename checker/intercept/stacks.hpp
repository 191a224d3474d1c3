#pragma once

#include "intercept/call.hpp"

namespace glferry::check {

/// The number of the stack that made `call`. A new one is written to the journal.
[[nodiscard]] std::uint32_t number_of_stack(const Call& call, bool with_python);

}  // namespace glferry::check
