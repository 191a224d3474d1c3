#include <future>

#include "cases.hpp"
#include "classic.hpp"

namespace glferry::bench {
namespace {

constexpr std::size_t words = 32 * words_per_mebibyte;

Contender through_pageable_memory(Stage& stage) {
  auto host = std::make_shared<test::Words>(words);
  auto buffer = std::make_shared<test::EngineBuffer>(*host);
  return stage.each_frame("pageable copy", [&stage, host, buffer, device = device_array<Word>(words)](FrameId frame) {
    write_words(device.get(), words, frame.seed, stage.stream());
    must(cudaMemcpyAsync(host->data(), device.get(), words * sizeof(Word), cudaMemcpyDeviceToHost, stage.stream()));
    must(cudaStreamSynchronize(stage.stream()));
    glNamedBufferSubData(buffer->name, 0, words * sizeof(Word), host->data());
    stage.draw_buffer(buffer->name, words, frame);
  });
}

}  // namespace

Row staged_buffer() {
  Stage stage(test::GlContext::create(), Transport::staged);
  Buffer<Word> buffer(stage.ferry(), words);
  const auto scope = [&](FrameId frame) {
    stage.ferry().with_cuda(stage.stream(), overwrite(buffer),
                            [&](Span<Word> out) { write_words(out.data(), words, frame.seed, stage.stream()); });
    stage.draw_buffer(buffer.gl_name(), words, frame);
  };
  return stage.measure({stage.each_frame("glferry", scope), through_pageable_memory(stage)}, 20);
}

std::optional<Row> staged_mesa() {
  auto gl = test::GlContext::create_in_software();
  if (!gl) return std::nullopt;
  Stage stage(std::move(gl), Transport::staged);
  auto channel = channel_to_gl(stage.ferry(), {.slots = 3}, BufferSpec<Word>{words});
  const auto send_all = [&](const Pass& pass) {
    for (Word index = 0; index < pass.frames; ++index) {
      channel.sender.send(stage.stream(), [&](OutgoingCudaFrame& out, Span<Word> data) {
        const FrameId frame = stage.next_frame(index, pass);
        out.set_value(frame);
        write_words(data.data(), words, frame.seed, stage.stream());
      });
    }
  };
  const auto streamed = [&](const Pass& pass) {
    auto sending = std::async(std::launch::async, send_all, pass);
    for (Word index = 0; index < pass.frames; ++index) {
      const auto frame = channel.receiver.receive_for(std::chrono::seconds(30));
      if (!frame) break;
      stage.draw_buffer(frame->gl_name(), words, frame->value<FrameId>());
    }
    sending.get();
    stage.finish();
  };
  return stage.measure({{"glferry", streamed}, through_pageable_memory(stage)}, 24);
}

}  // namespace glferry::bench
