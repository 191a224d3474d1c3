#pragma once

#include <glferry/config.hpp>

namespace glferry::detail {

/// In debug mode, where a view leaves an index that was out of range. It is in the compute
/// device's memory. Racing threads may mix their coordinates, each of which was really used.
struct IndexReport {
  long long x;
  int y;
  int z;
  int seen;

  GLFERRY_HOST_DEVICE void record(long long bad_x, int bad_y, int bad_z) {
    x = bad_x;
    y = bad_y;
    z = bad_z;
    seen = 1;
  }
};

}  // namespace glferry::detail
