#include <cstdlib>

#include "support/fixture.hpp"

namespace glferry::test {
namespace {

using testing::HasSubstr;

class Choice : public testing::Test {
 protected:
  void SetUp() override { drop_shared_contexts(); }
  void TearDown() override {
    unsetenv("GLFERRY_TRANSPORT");
    unsetenv("GLFERRY_DEBUG");
  }
};

TEST_F(Choice, AdoptingNeedsAGlContext) {
  expect_error(ErrorCode::no_gl_context, {"the Context", "Context::headless"}, [] { Context({DeviceChoice::any}); });
}

TEST_F(Choice, CudaIsTheDefaultAndNeverBecomesTheCpu) {
  const auto gl = GlContext::create();
  EXPECT_EQ(Context({DeviceChoice::any}).device(), has_cuda_device() ? Device::cuda : Device::cpu);
  if (has_cuda_device()) {
    EXPECT_EQ(Context().device(), Device::cuda);
  } else {
    expect_error(ErrorCode::no_device, {"DeviceChoice::any"}, [] { Context(); });
  }
}

TEST_F(Choice, TheCpuDeviceSaysWhyItIsStaged) {
  const Context ferry = Context::headless({DeviceChoice::cpu});
  EXPECT_EQ(ferry.transport(), Transport::staged);
  ASSERT_EQ(ferry.passed_over().size(), 2);
  EXPECT_EQ(ferry.passed_over()[0].transport, Transport::shared);
  EXPECT_THAT(ferry.passed_over()[1].reason, HasSubstr("CPU"));
}

TEST_F(Choice, CudaGetsTheFastestTransportThatItsGlAllows) {
  require_gpu();
  if (IsSkipped() || HasFatalFailure()) return;
  const auto gl = GlContext::create();
  const Context ferry;
  if (std::string_view(reinterpret_cast<const char*>(glGetString(GL_VENDOR))).starts_with("NVIDIA")) {
    EXPECT_EQ(ferry.transport(), Transport::shared) << ferry.passed_over().at(0).reason;
    return;
  }
  EXPECT_EQ(ferry.transport(), Transport::staged);
  for (const PassedOver& passed : ferry.passed_over())
    EXPECT_THAT(passed.reason, HasSubstr("GL runs on " + ferry.gl_renderer()));
  expect_error(ErrorCode::unsupported, {"shared transport", ferry.device_name()},
               [] { Context({.transport = Transport::shared}); });
}

TEST_F(Choice, TheEnvironmentForcesATransportUnlessAnOptionDoes) {
  const auto gl = GlContext::create();
  setenv("GLFERRY_TRANSPORT", "shared", 1);
  expect_error(ErrorCode::unsupported, {"cannot use the shared transport", "CPU"},
               [] { Context({DeviceChoice::cpu}); });
  EXPECT_EQ(Context({DeviceChoice::cpu, Transport::staged}).transport(), Transport::staged);
  setenv("GLFERRY_TRANSPORT", "fastest", 1);
  expect_error(ErrorCode::invalid_argument, {"\"fastest\""}, [] { Context({DeviceChoice::cpu}); });
}

TEST_F(Choice, AHeadlessContextThatFailsLeavesTheEarlierOneCurrent) {
  Context first = Context::headless({DeviceChoice::cpu});
  expect_error(ErrorCode::unsupported, {}, [] { Context::headless({DeviceChoice::cpu, Transport::shared}); });
  EXPECT_EQ(Buffer<Word>(first, 2).download(), Words(2));
}

TEST_F(Choice, TheEnvironmentTurnsOnDebugMode) {
  setenv("GLFERRY_DEBUG", "1", 1);
  Context ferry = Context::headless({DeviceChoice::cpu});
  Buffer<Word> buffer(ferry, 1);
  expect_error(ErrorCode::out_of_bounds, {},
               [&] { ferry.with_cuda(overwrite(buffer), [](Span<Word> words) { poke(words, 1); }); });
  setenv("GLFERRY_DEBUG", "yes", 1);
  expect_error(ErrorCode::invalid_argument, {"GLFERRY_DEBUG"}, [] { Context({DeviceChoice::cpu}); });
}

}  // namespace
}  // namespace glferry::test
