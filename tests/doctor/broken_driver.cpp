#include <unistd.h>

#include <cstdlib>

namespace {

/// A libcuda that crashes when it is loaded, or with BROKEN_DRIVER_HANGS never returns.
[[gnu::constructor]] void fail() {
  while (std::getenv("BROKEN_DRIVER_HANGS") != nullptr) pause();
  std::abort();
}

}  // namespace
