#pragma once

#include <glferry/extent.hpp>
#include <string>
#include <vector>

namespace glferry::bench {

/// One conversion at one size, beside a device-to-device copy that reads and writes as many bytes.
struct SweepPoint {
  std::string conversion;
  Extent size;
  double microseconds;
  double copy_microseconds;
  double target;  ///< For the share of the copy's bandwidth.

  [[nodiscard]] double share() const { return copy_microseconds / microseconds; }
};

/// The sizes of one conversion follow one another.
[[nodiscard]] std::vector<SweepPoint> sweep_conversions();

}  // namespace glferry::bench
