#include "route.hpp"

#include <dlfcn.h>

#include <cstdlib>

namespace glferry::test {

// The driver starts only if it has a device.
bool has_cuda_device() {
  void* driver = GLFERRY_HAS_CUDA != 0 ? dlopen("libcuda.so.1", RTLD_LAZY) : nullptr;
  return driver != nullptr && reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"))(0) == 0;
}

std::ostream& operator<<(std::ostream& out, const Route& route) {
  return out << (route.device == DeviceChoice::cpu ? "cpu_" : "cuda_") << to_string(route.transport);
}

void require_gpu() {
  if (has_cuda_device()) return;
  ASSERT_EQ(std::getenv("GLFERRY_REQUIRE_GPU"), nullptr) << "there is no CUDA device";
  GTEST_SKIP() << "there is no CUDA device";
}

}  // namespace glferry::test
