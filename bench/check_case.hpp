#pragma once

#include "measure.hpp"

namespace glferry::bench {

[[nodiscard]] Row check_overhead();

/// With this option alone, `main` is one side of that case.
inline constexpr const char* classic_loop_option = "--serve-classic-loop";
[[nodiscard]] int serve_classic_loop();

}  // namespace glferry::bench
