#include "support/fixture.hpp"

namespace glferry::test {
namespace {

Transport wrapping_transport(const Route& route) {
  return route.transport == Transport::staged ? Transport::staged : Transport::registered;
}

Words seen_by_device(Context& ferry, const Buffer<Word>& buffer) {
  const DeviceWords seen(ferry, buffer.size());
  ferry.with_cuda(read(buffer), [&](Span<const Word> words) { copy(words, seen.on()); });
  return seen.read();
}

TEST_P(Conformance, WrappedAndNewBuffersMixInOneScope) {
  const TestStream stream(ferry());
  const EngineBuffer engine(Words(100000));
  glObjectLabel(GL_BUFFER, engine.name, -1, "the engine's");
  {
    auto wrapped = Buffer<Word>::wrap(ferry(), engine.name);
    EXPECT_EQ(wrapped.label(), "the engine's");
    EXPECT_EQ(wrapped.gl_name(), engine.name);
    EXPECT_EQ(wrapped.transport(), wrapping_transport(GetParam()));
    Buffer<Word> ours(ferry(), wrapped.size());
    for (Word seed = 0; seed < 50; ++seed) {
      gl().fill(engine.name, 100000, seed);
      ferry().with_cuda(stream, read(wrapped), overwrite(ours), [](auto from, auto to) { copy(from, to); });
      gl().check(ours.gl_name(), 100000, seed);
      gl().fill(ours.gl_name(), 100000, seed + 100);
      ferry().with_cuda(stream, read(ours), overwrite(wrapped), [](auto from, auto to) {
        dawdle(to.queue(), 200);
        copy(from, to);
      });
      gl().check(engine.name, 100000, seed + 100);
    }
  }
  EXPECT_EQ(engine.read(), pattern_words(100000, 149));
}

TEST_P(Conformance, OverwritingRangesKeepsTheRest) {
  const EngineBuffer engine(Words(12, 5));
  auto low = Buffer<Word>::wrap_range(ferry(), engine.name, 4, 2, "low");
  auto high = Buffer<Word>::wrap_range(ferry(), engine.name, 12, 3, "high");
  auto across = Buffer<Word>::wrap_range(ferry(), engine.name, 20, 4, "across");
  ferry().with_cuda(overwrite(low), [](Span<Word> words) { fill(words, 1); });
  ferry().with_cuda(read(low), read_write(high), [](auto from, auto to) { copy(from, to); });
  across.upload(Words{9}, 3);
  const Word a = pattern(0, 1);
  const Word b = pattern(1, 1);
  EXPECT_EQ(engine.read(), (Words{5, a, b, a, b, 5, 5, 5, 9, 5, 5, 5}));

  expect_error(ErrorCode::in_use, {"\"across\"", "overlaps", "\"high\""},
               [&] { std::ignore = ferry().begin_cuda(read(across), read(low), read(high)); });
  const Scope scope = ferry().begin_cuda(read(low));
  expect_error(ErrorCode::in_use, {"\"high\"", "its GL object"}, [&] { std::ignore = ferry().begin_cuda(read(high)); });
}

TEST_P(Conformance, AnEngineMayOrphanItsBufferEachFrame) {
  for (const std::size_t count : {256, 1 << 20}) {
    const EngineBuffer engine{Words(count)};
    auto wrapped = Buffer<Word>::wrap(ferry(), engine.name);
    for (Word seed = 0; seed < 10; ++seed) {
      engine.specify(pattern_words(count, seed));
      EXPECT_TRUE(seen_by_device(ferry(), wrapped) == pattern_words(count, seed)) << count << " " << seed;
      gl().check(engine.name, count, seed);
      glNamedBufferData(engine.name, static_cast<GLsizeiptr>(count * sizeof(Word)), nullptr,
                        seed % 4 < 2 ? GL_STREAM_DRAW : GL_STATIC_READ);
      ferry().with_cuda(overwrite(wrapped), [seed](Span<Word> words) { fill(words, seed + 50); });
      gl().check(engine.name, count, seed + 50);
    }
  }
}

TEST_P(Conformance, AnImmutableBufferThatTakesNoHostDataIsWritten) {
  GLuint name = 0;
  glCreateBuffers(1, &name);
  glNamedBufferStorage(name, 16, nullptr, 0);
  auto wrapped = Buffer<Word>::wrap(ferry(), name);
  wrapped.upload(Words{1, 2, 3, 4});
  ferry().with_cuda(read_write(wrapped), [](Span<Word> words) { add(words, 10); });
  EXPECT_EQ(wrapped.download(), (Words{11, 12, 13, 14}));
  glDeleteBuffers(1, &name);
}

TEST_P(Conformance, AChangedBufferIsNoticedBeforeTheDeviceTouchesIt) {
  auto engine = std::make_unique<EngineBuffer>(Words(4));
  auto wrapped = Buffer<Word>::wrap(ferry(), engine->name, "positions");
  const auto use = [&] { ferry().with_cuda(overwrite(wrapped), [](auto /*words*/) { ADD_FAILURE(); }); };
  glMapNamedBuffer(engine->name, GL_READ_ONLY);
  expect_error(ErrorCode::object_changed, {"\"positions\"", "glUnmapBuffer"}, use);
  glUnmapNamedBuffer(engine->name);
  EXPECT_EQ(seen_by_device(ferry(), wrapped), Words(4));

  engine->specify(pattern_words(1000, 1));
  expect_error(ErrorCode::object_changed, {"resized", "16 bytes", "4000 now"}, use);
  wrapped = Buffer<Word>::wrap(ferry(), engine->name, "positions");
  EXPECT_EQ(seen_by_device(ferry(), wrapped), pattern_words(1000, 1));

  engine.reset();
  expect_error(ErrorCode::object_changed, {"\"positions\"", "deleted"}, use);
}

TEST_P(Conformance, ANewBufferWithADeletedOnesNameIsNeverStale) {
  auto engine = std::make_unique<EngineBuffer>(pattern_words(1000, 1));
  glObjectLabel(GL_BUFFER, engine->name, -1, "namesake");
  const auto stale = Buffer<Word>::wrap(ferry(), engine->name);
  EXPECT_EQ(seen_by_device(ferry(), stale), pattern_words(1000, 1));
  engine.reset();
  glFinish();
  const EngineBuffer successor(pattern_words(1000, 2));
  glObjectLabel(GL_BUFFER, successor.name, -1, "namesake");
  expect_error(ErrorCode::object_changed, {"\"namesake\"", "deleted"},
               [&] { std::ignore = ferry().begin_cuda(read(stale)); });
  EXPECT_TRUE(seen_by_device(ferry(), Buffer<Word>::wrap(ferry(), successor.name)) == pattern_words(1000, 2));
}

TEST_P(Conformance, NothingIsWrittenBackToABufferThatWentDuringItsScope) {
  auto engine = std::make_unique<EngineBuffer>(Words(4));
  auto wrapped = Buffer<Word>::wrap(ferry(), engine->name, "early");
  Scope scope = ferry().begin_cuda(overwrite(wrapped));
  engine.reset();
  const EngineBuffer successor(Words(4, 7));
  expect_error(ErrorCode::object_changed, {"\"early\"", "deleted"}, [&] { scope.end(); });
  EXPECT_EQ(successor.read(), Words(4, 7));
}

TEST_P(Conformance, WhatCannotBeWrappedIsNamed) {
  using enum ErrorCode;
  const EngineBuffer engine(Words(8));
  const EngineBuffer bare(Words{});
  expect_error(invalid_argument, {"GL name 54321", "no buffer"}, [] { Buffer<Word>::wrap(ferry(), 54321); });
  expect_error(invalid_argument, {"no texture"}, [] { Texture::wrap(ferry(), 0); });
  expect_error(invalid_argument, {"no renderbuffer"}, [] { Texture::wrap_renderbuffer(ferry(), 54321); });
  EXPECT_EQ(Buffer<Word>::wrap(ferry(), bare.name).size(), 0);
  const Buffer<Word> ours(ferry(), 8);
  expect_error(invalid_argument, {"own objects"}, [&] { Buffer<Word>::wrap_range(ferry(), ours.gl_name(), 0, 1); });
  expect_error(invalid_argument, {"do not fit its 32"}, [&] { Buffer<Word>::wrap_range(ferry(), engine.name, 8, 7); });
  expect_error(invalid_argument, {"multiple of 16"}, [&] { Buffer<Float4>::wrap_range(ferry(), engine.name, 4, 1); });
  expect_error(too_large, {}, [&] { Buffer<Word>::wrap_range(ferry(), engine.name, 0, std::size_t{1} << 62U); });
  EXPECT_EQ(Buffer<Word>::wrap_range(ferry(), engine.name, 32, 0).size(), 0);
}

}  // namespace
}  // namespace glferry::test
