#include <thread>

#include "support/fixture.hpp"

namespace glferry::test {
namespace {

void expect_usable(Context& ferry, Buffer<Word>& buffer) {
  ferry.with_cuda(overwrite(buffer), [](Span<Word> words) { fill(words, 77); });
  EXPECT_EQ(buffer.download(), pattern_words(buffer.size(), 77));
}

TEST_P(Conformance, ScopesOrderBothSidesOnAnyStream) {
  const TestStream first(ferry());
  const TestStream second(ferry());
  Buffer<Word> buffer(ferry(), 10000);
  const DeviceWords wrong(ferry(), 1);
  for (Word seed = 0; seed < 200; ++seed) {
    gl().fill(buffer.gl_name(), buffer.size(), seed + 1000);
    ferry().with_cuda(seed % 2 == 0 ? first : second, read_write(buffer), [&](Span<Word> words) {
      flag_wrong(words, seed + 1000, wrong.on());
      dawdle(words.queue(), 200);
      fill(words, seed);
    });
    gl().check(buffer.gl_name(), buffer.size(), seed);
  }
  EXPECT_EQ(wrong.read().front(), 0);
}

TEST_P(Conformance, WholeDeviceCoversStreamsThatTheScopeNeverSaw) {
  const TestStream stream(ferry());
  Buffer<Word> buffer(ferry(), 10000);
  const DeviceWords wrong(ferry(), 1);
  for (Word seed = 0; seed < 20; ++seed) {
    gl().fill(buffer.gl_name(), buffer.size(), seed + 1000);
    ferry().with_cuda(whole_device, read_write(buffer), [&](Span<Word> words) {
      const Span<Word> elsewhere(words.data(), words.size(), ferry().queue(stream));
      flag_wrong(elsewhere, seed + 1000, wrong.on());
      dawdle(elsewhere.queue(), 2000);
      fill(elsewhere, seed);
    });
    gl().check(buffer.gl_name(), buffer.size(), seed);
  }
  EXPECT_EQ(wrong.read().front(), 0);
}

TEST_P(Conformance, GuardsOverlapMoveAndEndInAnyOrder) {
  const TestStream stream(ferry());
  Buffer<Word> a(ferry(), 100);
  Buffer<Word> b(ferry(), 200);
  Scope first = ferry().begin_cuda(stream, overwrite(a));
  {
    Scope second = ferry().begin_cuda(overwrite(b));
    dawdle(first.write(a).queue(), 2000);
    fill(first.write(a), 1);
    fill(second.write(b), 2);
    first = std::move(second);
    gl().check(a.gl_name(), 100, 1);
  }
  EXPECT_TRUE(first);
  first.end();
  EXPECT_FALSE(first);
  gl().check(b.gl_name(), 200, 2);
  expect_error(ErrorCode::moved_from, {"ended"}, [&] { first.end(); });
}

TEST_P(Conformance, AScopeKeepsADestroyedObjectAlive) {
  Buffer<Word> doomed(ferry(), 1000);
  Buffer<Word> kept(ferry(), 1000);
  ferry().with_cuda(overwrite(doomed), overwrite(kept), [&](Span<Word> scratch, Span<Word> words) {
    doomed = Buffer<Word>(ferry(), 1000);
    fill(scratch, 3);
    copy(scratch, words);
  });
  EXPECT_EQ(kept.download(), pattern_words(1000, 3));
  EXPECT_EQ(doomed.download(), Words(1000));
}

TEST_P(Conformance, AnErrorNamesTheObjectTheLineTheCauseAndTheFix) {
  Buffer<Word> buffer(ferry(), 4, "positions");
  const std::string began = std::string(__FILE__) + ":" + std::to_string(__LINE__ + 1);
  const Scope scope = ferry().begin_cuda(read(buffer));
  const std::string here = std::string(__FILE__) + ":" + std::to_string(__LINE__ + 2);
  try {
    ferry().with_cuda(read(buffer), [](auto /*words*/) {});
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_EQ(error.what(), "glferry: buffer \"positions\" (GL name " + std::to_string(buffer.gl_name()) +
                                ") is already in a scope\n  at " + here + ", in with_cuda\n  The scope that began at " +
                                began + " still holds it.\n  End that scope first, or do all the work in that one.");
  }
}

TEST_P(Conformance, AnObjectIsInOneScopeOnce) {
  Buffer<Word> buffer(ferry(), 4, "twice");
  Buffer<Word> bystander(ferry(), 4);
  expect_error(ErrorCode::in_use, {"\"twice\"", "more than once"},
               [&] { std::ignore = ferry().begin_cuda(read(bystander), read(buffer), overwrite(buffer)); });
  ferry().with_cuda(read(buffer), [&](auto /*words*/) {
    expect_error(ErrorCode::in_use, {"\"twice\""},
                 [&] { std::ignore = ferry().begin_cuda(read(bystander), read(buffer)); });
    expect_error(ErrorCode::in_use, {"in upload"}, [&] { buffer.upload(Words(4)); });
    expect_error(ErrorCode::in_use, {"in download"}, [&] { std::ignore = buffer.download(); });
  });
  expect_usable(ferry(), buffer);
  expect_usable(ferry(), bystander);
}

TEST_P(Conformance, AGuardGivesOnlyWhatItHolds) {
  const Buffer<Word> held(ferry(), 4, "held");
  const Buffer<Word> other(ferry(), 4, "other");
  const Scope scope = ferry().begin_cuda(read(held));
  expect_error(ErrorCode::invalid_argument, {"\"other\"", "not in this scope"},
               [&] { std::ignore = scope.read(other); });
  expect_error(ErrorCode::type_mismatch, {"\"held\"", "reading only"}, [&] { std::ignore = scope.write(held); });
  expect_error(ErrorCode::type_mismatch, {"Span<unsigned int>"},
               [&] { std::ignore = scope.view<Span<const float>>(held); });
}

TEST_P(Conformance, AnExceptionFromTheCallbackEndsTheScope) {
  Buffer<Word> buffer(ferry(), 1000);
  const auto fill_and_throw = [](Span<Word> words) {
    fill(words, 5);
    throw std::range_error("mine");
  };
  EXPECT_THROW(ferry().with_cuda(read_write(buffer), fill_and_throw), std::range_error);
  EXPECT_EQ(buffer.download(), pattern_words(1000, 5));
  expect_usable(ferry(), buffer);
}

TEST_P(Conformance, AMovedFromObjectIsNamed) {
  Buffer<Word> source(ferry(), 4, "wanderer");
  const Buffer<Word>& left_behind = source;
  Buffer<Word> target = std::move(source);
  EXPECT_FALSE(left_behind);
  EXPECT_EQ(left_behind.size(), 0);
  expect_error(ErrorCode::moved_from, {"\"wanderer\""},
               [&] { ferry().with_cuda(read(left_behind), [](auto /*words*/) {}); });
  expect_error(ErrorCode::moved_from, {"\"wanderer\""}, [&] { std::ignore = left_behind.gl_name(); });
  expect_error(ErrorCode::moved_from, {}, [] { std::ignore = Texture().spec(); });
  expect_usable(ferry(), target);
}

TEST_P(Conformance, TheWrongThreadOrContextIsNamed) {
  Buffer<Word> buffer(ferry(), 4, "homebody");
  const auto use = [&] { ferry().with_cuda(read(buffer), [](auto /*words*/) {}); };
  std::thread([&] { expect_error(ErrorCode::wrong_thread, {"\"homebody\"", "channel"}, use); }).join();
  gl_context().release();
  expect_error(ErrorCode::no_gl_context, {"\"homebody\""}, use);
  expect_error(ErrorCode::no_gl_context, {"\"new\""}, [] { Buffer<Word>(ferry(), 1, "new"); });
  {
    const auto unrelated = GlContext::create();
    expect_error(ErrorCode::wrong_context, {"\"homebody\""}, use);
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
  }
  gl_context().make_current();
  expect_usable(ferry(), buffer);
}

TEST_P(Conformance, AGuardOnTheWrongThreadIsReportedAndLosesNothing) {
  Buffer<Word> buffer(ferry(), 100, "strayed");
  Scope scope = ferry().begin_cuda(overwrite(buffer));
  fill(scope.write(buffer), 6);
  std::thread([&] {
    expect_error(ErrorCode::wrong_thread, {"\"strayed\""}, [&] { scope.end(); });
    EXPECT_TRUE(scope);
    scope = {};
  }).join();
  expect_error(ErrorCode::wrong_thread, {"\"strayed\"", "destroyed"},
               [&] { std::ignore = ferry().begin_cuda(read(buffer)); });
  EXPECT_EQ(buffer.download(), pattern_words(100, 6));
  expect_usable(ferry(), buffer);
}

TEST_P(Conformance, ForEachRefusesASpanWithNoQueue) {
  Words host(4);
  expect_error(ErrorCode::invalid_argument, {"ferry.queue"},
               [&] { for_each(Span<Word>(host), [](std::size_t /*index*/) {}); });
}

}  // namespace
}  // namespace glferry::test
