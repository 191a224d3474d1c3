#include <cstdlib>
#include <future>
#include <thread>

#include "support/fixture.hpp"

namespace glferry::test {
namespace {

using namespace std::chrono_literals;

void expect_works(Context& ferry) {
  Buffer<Word> buffer(ferry, 1000);
  ferry.with_cuda(overwrite(buffer), [](Span<Word> words) { fill(words, 1); });
  EXPECT_EQ(buffer.download(), pattern_words(1000, 1));
}

TEST_P(Lifetime, AContextReportsItsChoices) {
  const auto gl = GlContext::create();
  Context first(GetParam().options());
  Context ferry = std::move(first);
  EXPECT_EQ(ferry.transport(), GetParam().transport);
  EXPECT_EQ(ferry.passed_over().size(), static_cast<std::size_t>(ferry.transport()));
  EXPECT_EQ(ferry.gl_renderer(), reinterpret_cast<const char*>(glGetString(GL_RENDERER)));
  EXPECT_EQ(ferry.device() == Device::cpu, GetParam().device == DeviceChoice::cpu);
  EXPECT_EQ(ferry.cuda_context() == nullptr, ferry.device() == Device::cpu);
  expect_error(ErrorCode::unsupported, {"program's own"}, [&] { ferry.make_current(); });
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move): that is the mistake under test
  expect_error(ErrorCode::moved_from, {"the Context"}, [&] { Buffer<Word>(first, 1); });
}

TEST_P(Lifetime, WrappingAContextsOwnMarkerIsRefusedAndHarmless) {
  const auto gl = GlContext::create();
  Context ferry(GetParam().options());
  expect_error(ErrorCode::invalid_argument, {"own objects"}, [&] { Buffer<Word>::wrap(ferry, 1); });
  expect_works(ferry);
}

TEST_P(Lifetime, SeveralHeadlessContextsTakeTurns) {
  Context first = Context::headless(GetParam().options());
  const Buffer<Word> of_first(first, 4, "first's");
  Context second = Context::headless(GetParam().options());
  expect_works(second);
  expect_error(ErrorCode::wrong_context, {"\"first's\""}, [&] { std::ignore = of_first.download(); });
  expect_error(ErrorCode::wrong_context, {"another glferry::Context"},
               [&] { std::ignore = second.begin_cuda(read(of_first)); });
  first.make_current();
  expect_works(first);
}

TEST_P(Lifetime, AHeadlessContextMovesToAnotherThreadWithItsCudaContext) {
  ContextOptions options = GetParam().options();
  Context first = Context::headless(options);
  options.cuda_context = first.cuda_context();
  first.release_current();
  EXPECT_EQ(gl_function("glFlush"), nullptr);
  std::thread([&] {
    first.make_current();
    EXPECT_EQ(Buffer<Word>(first, 4).download(), Words(4));
    EXPECT_EQ(Context(options).cuda_context(), options.cuda_context);
    EXPECT_EQ(current_cuda_context(), nullptr);
    first.release_current();
  }).join();
  first.make_current();
}

TEST_P(Lifetime, ObjectsGoOnAnyThreadAndAfterTheirContext) {
  const auto gl = GlContext::create();
  auto ferry = std::make_unique<Context>(GetParam().options());
  Buffer<Word> early(*ferry, 10);
  Buffer<Word> late(*ferry, 10);
  const GLuint early_name = early.gl_name();
  const GLuint late_name = late.gl_name();

  std::thread([gone = std::move(early)] {}).join();
  EXPECT_TRUE(glIsBuffer(early_name));
  ferry->release_memory();
  EXPECT_FALSE(glIsBuffer(early_name));

  ferry.reset();
  EXPECT_EQ(late.download(), Words(10));
  std::thread([last = std::move(late)] {}).join();
  EXPECT_TRUE(glIsBuffer(late_name));
  const EngineBuffer keeps_names_apart(Words(1));
  const Context next(GetParam().options());
  GLint bytes = 0;
  if (glIsBuffer(late_name) == GL_TRUE) glGetNamedBufferParameteriv(late_name, GL_BUFFER_SIZE, &bytes);
  EXPECT_EQ(bytes, 0);
  EXPECT_EQ(glGetError(), GL_NO_ERROR);
}

TEST_P(Lifetime, AGlContextIsDestroyedAndMadeAgainUnderALiveSender) {
  auto gl = GlContext::create();
  auto ferry = std::make_unique<Context>(GetParam().options());
  Buffer<Word> survivor(*ferry, 10, "survivor");
  const GLuint survivor_name = survivor.gl_name();
  auto channel = channel_to_gl(*ferry, {.policy = Policy::latest_frame}, BufferSpec<Word>{200000},
                               TextureSpec{64, 64, Format::r32ui});
  std::atomic<int> sent = 0;
  auto sending = std::async(std::launch::async, [&sent, sender = std::move(channel.sender)]() mutable {
    const auto work = [](Span<Word> words, ImageView<Word> image) {
      fill(words, 1);
      fill(image, 1);
    };
    while (sender.send({}, work)) ++sent;
  });
  auto held = channel.receiver.receive();

  gl.reset();
  gl = GlContext::create();
  std::vector<std::unique_ptr<EngineBuffer>> namesakes(survivor_name + 20);
  for (auto& namesake : namesakes) namesake = std::make_unique<EngineBuffer>(Words{7});
  for (const int before = sent; sent < before + 20 && sending.wait_for(1ms) == std::future_status::timeout;) {
  }
  expect_error(ErrorCode::wrong_context, {"\"survivor\"", "destroyed"}, [&] { survivor.upload(Words(10)); });
  expect_error(ErrorCode::wrong_context, {}, [&] { std::ignore = channel.receiver.try_receive(); });

  ferry = std::make_unique<Context>(GetParam().options());
  sending.get();
  held.reset();
  channel.receiver = {};
  survivor = {};
  expect_works(*ferry);
  for (const auto& namesake : namesakes) EXPECT_EQ(namesake->read(), Words{7});
  EXPECT_EQ(glGetError(), GL_NO_ERROR);
}

TEST_P(Lifetime, OneContextServesAShareGroup) {
  const auto first = GlContext::create();
  const auto second = GlContext::create(first.get());
  Context ferry(GetParam().options());
  const GlWork work;
  Buffer<Word> buffer(ferry, 5000);
  const EngineBuffer engine(Words(5000));
  auto wrapped = Buffer<Word>::wrap(ferry, engine.name);
  auto [sender, receiver] = channel_to_gl(ferry, {}, BufferSpec<Word>{5000});
  for (Word seed = 0; seed < 20; ++seed) {
    glFinish();  // GL's own rule for objects that two contexts use.
    (seed % 2 == 0 ? first : second)->make_current();
    ferry.with_cuda(overwrite(buffer), overwrite(wrapped), [seed](auto a, auto b) {
      dawdle(a.queue(), 500);
      fill(a, seed);
      fill(b, seed);
    });
    work.check(buffer.gl_name(), 5000, seed);
    work.check(engine.name, 5000, seed);
    sender.send({}, [seed](Span<Word> words) { fill(words, seed); });
    work.check(receiver.receive()->gl_name(), 5000, seed);
  }
  EXPECT_EQ(work.wrong_words(), 0);
  EXPECT_EQ(glGetError(), GL_NO_ERROR);
}

[[noreturn]] void exit_with_live_objects(const Route& route) {
  // Declared before the drivers start, so they are destroyed after the drivers have shut down.
  static std::optional<Context> ferry;
  static Buffer<Word> buffer;
  static Channel<CudaSender, GlReceiver> channel;
  static Scope scope;
  ferry = Context::headless(route.options());
  static const Texture made_later(*ferry, {8, 8});
  buffer = Buffer<Word>(*ferry, 1000);
  channel = channel_to_gl(*ferry, {}, BufferSpec<Word>{10});
  channel.sender.send({}, [](Span<Word> words) { dawdle(words.queue(), 20000); });
  channel.receiver.current();
  scope = ferry->begin_cuda(overwrite(buffer));
  std::exit(0);
}

TEST_P(Lifetime, ExitWithLiveObjectsIsCleanAndSilent) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_with_live_objects(GetParam()), testing::ExitedWithCode(0), testing::Eq(""));
}

}  // namespace
}  // namespace glferry::test
