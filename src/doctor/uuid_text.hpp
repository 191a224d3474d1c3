#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "support/uuid.hpp"

namespace glferry::doctor {

/// As nvidia-smi prints it, and as CUDA_VISIBLE_DEVICES takes it.
inline std::string to_text(const detail::Uuid& uuid) {
  const auto part = [&uuid](std::size_t first, std::size_t count) {
    return fmt::format("{:02x}", fmt::join(std::span(uuid).subspan(first, count), ""));
  };
  return fmt::format("GPU-{}-{}-{}-{}-{}", part(0, 4), part(4, 2), part(6, 2), part(8, 2), part(10, 6));
}

}  // namespace glferry::doctor
