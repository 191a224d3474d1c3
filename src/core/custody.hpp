#pragma once

#include <atomic>
#include <glferry/site.hpp>

namespace glferry::detail {

class Lease;

/// Which scope holds a GL object. The wrapped ranges of one buffer share theirs.
struct Custody {
  std::atomic<const Lease*> holder{nullptr};
  // Atomic because the error for a second taker may be written on another thread.
  std::atomic<const char*> file{"unknown"};
  std::atomic<int> line{0};

  [[nodiscard]] Site since() const { return {file, line, {}}; }
};

}  // namespace glferry::detail
