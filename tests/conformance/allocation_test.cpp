#include <cstdlib>
#include <new>

#include "support/fixture.hpp"

namespace {

thread_local long allocations = 0;

}  // namespace

// Drivers allocate with malloc, so this counts glferry's allocations and the test's.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(bytes);
}
void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace glferry::test {
namespace {

TEST_P(Conformance, ASteadyFrameAllocatesNothing) {
  const long at_start = allocations;
  const TestStream stream(ferry());
  Buffer<Word> buffer(ferry(), 100000, "a label that is too long for a short string");
  Texture texture(ferry(), {64, 64, Format::r32ui});
  Texture picture(ferry(), {32, 64});
  std::vector<float> floats(4096);
  const EngineBuffer engine(Words(100));
  auto low = Buffer<Word>::wrap_range(ferry(), engine.name, 0, 10);
  auto high = Buffer<Word>::wrap_range(ferry(), engine.name, 40, 10);
  const DeviceWords state(ferry(), 64 * std::size_t{64});
  auto to_gl = channel_to_gl(ferry(), {.label = std::string(buffer.label())}, BufferSpec<Word>{5000}, texture.spec());
  auto to_cuda = channel_to_cuda(ferry(), {.policy = Policy::latest_frame}, BufferSpec<Word>{100000});
  ASSERT_GT(allocations, at_start);

  const auto frame = [&] {
    ferry().with_cuda(stream, read_write(buffer), overwrite(texture),
                      [](Span<Word> /*words*/, ImageView<Word> /*image*/) {});
    ferry().begin_cuda(whole_device, read(low), overwrite(high)).end();
    to_gl.sender.send(stream, [](OutgoingCudaFrame& outgoing, Span<Word> /*words*/, ImageView<Word> /*image*/) {
      outgoing.set_value(1);
    });
    to_gl.receiver.current();
    to_gl.sender.send_copy(stream, {state.on(), state.on()});
    to_gl.receiver.current();
    to_texture(ArrayView::host(floats, {64, 32}, {256, 4}), {picture, stream}, {.range = auto_range});
    to_array({picture, stream}, ArrayView::host(floats, {64, 32}, {256, 8}));
    to_cuda.sender.send_copy({buffer});
    to_cuda.receiver.receive(stream, [](Span<const Word> /*words*/) {});
  };
  for (int warm_up = 0; warm_up < 10; ++warm_up) frame();
  const long before = allocations;
  for (int steady = 0; steady < 100; ++steady) frame();
  EXPECT_EQ(allocations, before);
}

}  // namespace
}  // namespace glferry::test
