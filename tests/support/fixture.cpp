#include "fixture.hpp"

namespace glferry::test {
namespace {

struct SharedContexts {
  explicit SharedContexts(Route for_route) : route(for_route), ferry(for_route.options()) {}

  Route route;
  std::unique_ptr<GlContext> gl_context = GlContext::create();
  Context ferry;
  GlWork gl;
};

SharedContexts* shared = nullptr;

class DropAtEnd : public testing::Environment {
  void TearDown() override { drop_shared_contexts(); }
};

const auto* const drop_at_end = testing::AddGlobalTestEnvironment(new DropAtEnd);

}  // namespace

void drop_shared_contexts() {
  if (shared != nullptr) shared->gl_context->make_current();
  delete shared;
  shared = nullptr;
}

void Conformance::SetUp() {
  const Route route = GetParam();
  if (route.device == DeviceChoice::cuda) require_gpu();
  if (IsSkipped() || HasFatalFailure()) return;
  if (shared == nullptr || shared->route.device != route.device || shared->route.transport != route.transport) {
    drop_shared_contexts();
    shared = new SharedContexts(route);
  }
}

void Conformance::TearDown() {
  if (IsSkipped() || shared == nullptr) return;
  gl_context().make_current();
  EXPECT_EQ(gl().wrong_words(), 0);
  EXPECT_EQ(glGetError(), GL_NO_ERROR);
  if (HasFailure()) drop_shared_contexts();
}

Context& Conformance::ferry() { return shared->ferry; }
const GlContext& Conformance::gl_context() { return *shared->gl_context; }
const GlWork& Conformance::gl() { return shared->gl; }

void Lifetime::SetUp() {
  drop_shared_contexts();
  if (GetParam().device == DeviceChoice::cuda) require_gpu();
}

INSTANTIATE_ROUTE(cpu_staged, Conformance, DeviceChoice::cpu, Transport::staged);
INSTANTIATE_ROUTE(cpu_staged, Lifetime, DeviceChoice::cpu, Transport::staged);
INSTANTIATE_CUDA_ROUTES(Conformance);
INSTANTIATE_CUDA_ROUTES(Lifetime);
#if GLFERRY_HAS_CUDA
INSTANTIATE_CUDA_ROUTES(CudaConformance);
INSTANTIATE_CUDA_ROUTES(CudaLifetime);
#endif

}  // namespace glferry::test
