#include "support/fixture.hpp"
#include "support/texels.hpp"

namespace glferry::test {
namespace {

TEST_P(Conformance, DebugModeNamesAnOverrunAndSparesTheNeighbours) {
  Context debug(GetParam().options(true));
  const EngineBuffer engine(Words(300, 9));
  Buffer<Word> ours(debug, 100, "ours");
  auto range = Buffer<Word>::wrap_range(debug, engine.name, 400, 100, "range");
  for (Buffer<Word>* buffer : {&ours, &range}) {
    const auto run = [&](auto work) { return [&, work] { debug.with_cuda(read_write(*buffer), work); }; };
    expect_error(ErrorCode::out_of_bounds, {buffer->label(), "400 bytes", "28 bytes (7 elements) past its end"},
                 run([](Span<Word> words) { poke(words, 106); }));
    expect_error(ErrorCode::out_of_bounds, {buffer->label(), "8 bytes (2 elements) before its start"},
                 run([](Span<Word> words) { poke(words, -2); }));
    expect_error(ErrorCode::out_of_bounds, {buffer->label(), "index 4000000000"},
                 run([](Span<Word> words) { store_at(words, 4'000'000'000); }));
    run([](Span<Word> words) { add(words, 0); })();
  }
  EXPECT_EQ(engine.read(), Words(300, 9));
  EXPECT_EQ(ours.download(), Words(100));

  Texture texture(debug, {8, 4, Format::r32ui}, "picture");
  expect_error(ErrorCode::out_of_bounds, {"\"picture\"", "texel (8, 1, 0)"},
               [&] { debug.with_cuda(read_write(texture), [](ImageView<Word> image) { store_at(image, 8, 1); }); });

  auto channel = channel_to_gl(debug, {.label = "frames"}, BufferSpec<Word>{10});
  expect_error(ErrorCode::out_of_bounds, {"\"frames\"", "past its end"},
               [&] { channel.sender.send({}, [](Span<Word> words) { poke(words, 10); }); });
  EXPECT_FALSE(channel.receiver.try_receive());
}

TEST_P(Conformance, DebugModePoisonsWhatIsUndefinedAndKeepsTheRest) {
  Context debug(GetParam().options(true));
  Buffer<Word> buffer(debug, 3);
  Texture texture(debug, {2, 2, Format::r32ui, 2});
  debug.with_cuda(whole_device, overwrite(buffer), overwrite(texture), [](Span<Word> words, ImageView<Word> image) {
    store_at(words, 1);
    store_at(image, 1, 0);
  });
  constexpr Word poison = 0xffffffff;
  EXPECT_EQ(buffer.download(), (Words{poison, 1, poison}));
  EXPECT_EQ(texture.download<Word>(), (Words{poison, 1, poison, poison}));
  EXPECT_EQ(texture.download<Word>(1), Words{poison});

  auto [sender, receiver] = channel_to_cuda(debug, {}, BufferSpec<Word>{3});
  sender.send([](const OutgoingGlFrame& frame) { gl().fill(frame.gl_name(), 1, 4); });
  const DeviceWords seen(debug, 3);
  receiver.receive({}, [&](Span<const Word> words) { copy(words, seen.on()); });
  EXPECT_EQ(seen.read(), (Words{pattern(0, 4), poison, poison}));

  Random random(10);
  Texture cube(debug, TextureSpec::cube(9, Format::rgba16f, 2));
  expect_both_directions(debug, cube, random);
}

}  // namespace
}  // namespace glferry::test
