#include <cuda_runtime_api.h>
#include <unistd.h>

#include <iostream>

#include "support/cuda_kernels.hpp"
#include "support/fixture.hpp"

// A fault ruins CUDA for the whole process, so each of these has its own.
namespace glferry::test {
namespace {

/// Passes if `scenario` ends within the time, having met only the errors that it asks for.
void in_own_process(const std::function<void()>& scenario) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    alarm(10);
    scenario();
    const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int index = 0; index < result.total_part_count(); ++index) std::cerr << result.GetTestPartResult(index);
    std::exit(result.Failed() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

/// Some transports wait for the kernel at once, and others learn of its fault later.
void allowing_the_fault(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kernel_fault) << error.what();
  }
}

TEST_P(CudaLifetime, AfterAKernelFaultGlGoesOnAndTheErrorSaysSo) {
  in_own_process([] {
    Context ferry = Context::headless(GetParam().options());
    const GlWork gl;
    Buffer<Word> buffer(ferry, 1000, "victim");
    auto channel = channel_to_gl(ferry, {.label = "frames"}, BufferSpec<Word>{1000});
    allowing_the_fault([&] {
      channel.sender.send({}, [](Span<Word> /*words*/) { launch_faulting_kernel({}); });
      channel.sender.send({}, [](Span<Word> /*words*/) {});
      std::ignore = channel.receiver.receive();
      ferry.with_cuda(overwrite(buffer), [](Span<Word> /*words*/) {});
    });
    glFinish();
    const EngineBuffer unrelated(pattern_words(100, 1));
    gl.check(unrelated.name, 100, 1);
    EXPECT_EQ(gl.wrong_words(), 0);

    cudaDeviceSynchronize();
    expect_error(ErrorCode::kernel_fault, {"\"victim\"", "earlier kernel faulted"},
                 [&] { std::ignore = ferry.begin_cuda(read(buffer)); });
    expect_error(ErrorCode::kernel_fault, {"\"frames\""}, [&] { std::ignore = channel.sender.begin_send(); });
    expect_error(ErrorCode::kernel_fault, {"\"frames\""}, [&] { std::ignore = channel.receiver.receive(); });
  });
}

TEST_P(CudaLifetime, AFaultInAScopeLeavesGlNothingToWaitFor) {
  in_own_process([] {
    Context ferry = Context::headless(GetParam().options());
    const EngineBuffer engine(Words(100));
    auto wrapped = Buffer<Word>::wrap(ferry, engine.name);
    Buffer<Word> ours(ferry, 100);
    allowing_the_fault([&] {
      ferry.with_cuda(overwrite(ours), overwrite(wrapped), [](auto /*a*/, auto /*b*/) { launch_faulting_kernel({}); });
    });
    glFinish();
    EXPECT_EQ(EngineBuffer(Words{5}).read(), Words{5});
  });
}

TEST_P(CudaLifetime, ExitRightAfterAKernelFaultDoesNotHang) {
  in_own_process([] {
    static std::optional<Context> ferry;
    static Buffer<Word> buffer;
    ferry = Context::headless(GetParam().options());
    buffer = Buffer<Word>(*ferry, 1000);
    allowing_the_fault(
        [] { ferry->with_cuda(overwrite(buffer), [](Span<Word> /*words*/) { launch_faulting_kernel({}); }); });
    glFlush();
  });
}

TEST_P(CudaLifetime, DebugModeBlamesAFaultOnItsOwnScope) {
  in_own_process([] {
    Context ferry = Context::headless(GetParam().options(true));
    Buffer<Word> buffer(ferry, 1000, "culprit");
    expect_error(ErrorCode::kernel_fault, {"\"culprit\"", "lent to a kernel that faulted"},
                 [&] { ferry.with_cuda(overwrite(buffer), [](Span<Word> /*words*/) { launch_faulting_kernel({}); }); });
  });
}

TEST_P(CudaLifetime, ADeviceResetIsNamed) {
  in_own_process([] {
    const auto gl = GlContext::create();
    Context ferry(GetParam().options());
    Buffer<Word> buffer(ferry, 1000);
    ferry.with_cuda(overwrite(buffer), [](Span<Word> words) { fill(words, 1); });
    cudaDeviceReset();
    expect_error(ErrorCode::no_device, {"cudaDeviceReset"}, [&] { std::ignore = ferry.begin_cuda(read(buffer)); });

    Context next(GetParam().options());
    buffer = Buffer<Word>(next, 1000);
    next.with_cuda(overwrite(buffer), [](Span<Word> words) { fill(words, 2); });
    EXPECT_EQ(buffer.download(), pattern_words(1000, 2));
  });
}

}  // namespace
}  // namespace glferry::test
