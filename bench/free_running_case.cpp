#include <fmt/format.h>

#include <future>

#include "cases.hpp"
#include "classic.hpp"

namespace glferry::bench {

Row free_running() {
  constexpr std::size_t words = words_per_mebibyte;
  constexpr std::chrono::nanoseconds refresh_period(1'000'000'000 / 60);
  Stage stage;
  auto channel = channel_to_gl(stage.ferry(), {.policy = Policy::latest_frame}, BufferSpec<Word>{words});
  const auto unseen = device_array<Word>(words);
  int refreshes = 0;
  int new_pictures = 0;

  const auto simulate = [&](const Pass& pass) {
    for (Word index = 0; index < pass.frames; ++index) {
      channel.sender.send(stage.stream(), [&](OutgoingCudaFrame& out, Span<Word> data) {
        const FrameId frame = stage.next_frame(index, pass);
        out.set_value(frame);
        simulate_step(data.data(), words, frame.seed, stage.stream());
      });
    }
    must(cudaStreamSynchronize(stage.stream()));
  };
  auto show = [&, shown = ~std::uint64_t{0}]() mutable {
    const IncomingGlFrame* frame = channel.receiver.current();
    ++refreshes;
    if (frame == nullptr) return;
    new_pictures += std::exchange(shown, frame->number()) != frame->number() ? 1 : 0;
    stage.draw_buffer(frame->gl_name(), words, frame->value<FrameId>());
    glFlush();
  };
  const auto with_display = [&](const Pass& pass) {
    auto simulation = std::async(std::launch::async, simulate, pass);
    auto refresh = std::chrono::steady_clock::now();
    while (simulation.wait_until(refresh += refresh_period) == std::future_status::timeout) show();
    simulation.get();
    show();
    stage.finish();
  };
  const auto alone = [&](FrameId frame) { simulate_step(unseen.get(), words, frame.seed, stage.stream()); };

  Row row = stage.measure({{"glferry", with_display}, stage.each_frame("no display", alone)}, 2500);
  row.remark = fmt::format("{} of {} refreshes had a new picture", new_pictures, refreshes);
  return row;
}

}  // namespace glferry::bench
