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

Contender through_channel(std::string name, Stage& stage) {
  auto channel = std::make_shared<Channel<CudaSender, GlReceiver>>(
      channel_to_gl(stage.ferry(), {.slots = 3}, BufferSpec<Word>{words}));
  const auto send_all = [&stage, channel](const Pass& pass) {
    for (Word index = 0; index < pass.frames; ++index) {
      channel->sender.send(stage.stream(), [&](OutgoingCudaFrame& out, Span<Word> data) {
        const FrameId frame = stage.next_frame(index, pass);
        out.set_value(frame);
        write_words(data.data(), words, frame.seed, stage.stream());
      });
    }
  };
  return {std::move(name), [&stage, channel, send_all](const Pass& pass) {
            auto sending = std::async(std::launch::async, send_all, pass);
            for (Word index = 0; index < pass.frames; ++index) {
              const auto frame = channel->receiver.receive_for(std::chrono::seconds(30));
              if (!frame) break;
              stage.draw_buffer(frame->gl_name(), words, frame->value<FrameId>());
            }
            sending.get();
            stage.finish();
          }};
}

/// The floor: a frame crosses the bus once each way, even if nothing else happens.
Contender bare_copies(Stage& stage) {
  constexpr std::size_t bytes = words * sizeof(Word);
  Word* pinned = nullptr;
  must(cudaMallocHost(reinterpret_cast<void**>(&pinned), 2 * bytes));
  return {
      "bare copies, both ways", [&stage, host = std::shared_ptr<Word>(pinned, cudaFreeHost),
                                 device = device_array<Word>(2 * words), back = create_stream()](const Pass& pass) {
        for (Word frame = 0; frame < pass.frames; ++frame) {
          must(cudaMemcpyAsync(host.get(), device.get(), bytes, cudaMemcpyDeviceToHost, stage.stream()));
          must(cudaMemcpyAsync(device.get() + words, host.get() + words, bytes, cudaMemcpyHostToDevice, back.get()));
        }
        must(cudaDeviceSynchronize());
      }};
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
  return stage.measure({stage.each_frame("glferry", scope), through_pageable_memory(stage),
                        through_channel("glferry, channel of 3", stage), bare_copies(stage)},
                       20);
}

std::optional<Row> staged_mesa() {
  auto gl = test::GlContext::create_in_software();
  if (!gl) return std::nullopt;
  Stage stage(std::move(gl), Transport::staged);
  return stage.measure({through_channel("glferry", stage), through_pageable_memory(stage)}, 24);
}

}  // namespace glferry::bench
