#pragma once

#include <cstdint>

namespace glferry::bench {

/// On each transport: `frames` through a channel, and a fiftieth as many cycles of creating and
/// destroying objects. Prints what grew. False if a frame was wrong or anything leaked.
[[nodiscard]] bool run_endurance(std::uint32_t frames);

}  // namespace glferry::bench
