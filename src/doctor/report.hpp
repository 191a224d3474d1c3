#pragma once

#include "doctor/facts.hpp"

namespace glferry::doctor {

[[nodiscard]] std::string report_as_text(const Facts& facts);

/// One object: `device` and `transport` (null if none works), `findings`, and the `facts` behind them.
[[nodiscard]] std::string report_as_json(const Facts& facts);

}  // namespace glferry::doctor
