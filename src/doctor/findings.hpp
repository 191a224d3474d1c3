#pragma once

#include "doctor/facts.hpp"

namespace glferry::doctor {

struct Finding {
  std::string name;
  std::string cause;
  std::string fix;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, name, cause, fix)

/// Everything that keeps this machine from its fastest transport.
[[nodiscard]] std::vector<Finding> diagnose(const Facts& facts);

/// The CUDA device that a renderer runs on, or null.
[[nodiscard]] const CudaGpu* gpu_of(const Renderer& renderer, const CudaFacts& cuda);

/// The fastest transport that worked, or null.
[[nodiscard]] const Trial* best_trial(const Facts& facts);

}  // namespace glferry::doctor
