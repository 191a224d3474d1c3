#pragma once

#include <gtest/gtest.h>

#include <glferry/context.hpp>

namespace glferry::test {

struct Route {
  DeviceChoice device;
  Transport transport;

  [[nodiscard]] ContextOptions options(bool debug = false) const { return {device, transport, debug}; }
};

std::ostream& operator<<(std::ostream& out, const Route& route);

[[nodiscard]] bool has_cuda_device();
/// Skips the test if there is no GPU, or fails it under `GLFERRY_REQUIRE_GPU=1`.
void require_gpu();

}  // namespace glferry::test

// One instantiation for each route keeps a route's tests together, and so its contexts alive.
#define INSTANTIATE_ROUTE(name, suite, ...) INSTANTIATE_TEST_SUITE_P(name, suite, testing::Values(Route{__VA_ARGS__}))
#define INSTANTIATE_CUDA_ROUTES(suite)                                                  \
  INSTANTIATE_ROUTE(cuda_shared, suite, DeviceChoice::cuda, Transport::shared);         \
  INSTANTIATE_ROUTE(cuda_registered, suite, DeviceChoice::cuda, Transport::registered); \
  INSTANTIATE_ROUTE(cuda_staged, suite, DeviceChoice::cuda, Transport::staged)
