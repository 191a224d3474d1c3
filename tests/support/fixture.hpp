#pragma once

#include <gmock/gmock.h>

#include <glferry/glferry.hpp>
#include <optional>

#include "cuda_tools.hpp"
#include "expect_error.hpp"
#include "gl_work.hpp"
#include "kernels.hpp"
#include "route.hpp"

namespace glferry::test {

/// A test that runs on every device and transport. Tests of one route share its contexts, which
/// take long to start, and must leave no GL error behind.
class Conformance : public testing::TestWithParam<Route> {
 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] static Context& ferry();
  [[nodiscard]] static const GlContext& gl_context();
  [[nodiscard]] static const GlWork& gl();
};

/// The same, on the CUDA device alone.
class CudaConformance : public Conformance {};

/// A test that makes its own contexts. None is current when it starts.
class Lifetime : public testing::TestWithParam<Route> {
 protected:
  void SetUp() override;
};

class CudaLifetime : public Lifetime {};

/// Destroys the contexts that `Conformance` tests share.
void drop_shared_contexts();

}  // namespace glferry::test
