#include <fmt/format.h>

#include "bare_ring.hpp"
#include "cases.hpp"
#include "classic.hpp"

namespace glferry::bench {
namespace {

constexpr std::uint32_t frames = 360;

/// A frame's work, wherever its buffers are. Each buffer has a seed of its own.
struct BufferWork {
  Stage& stage;
  Buffers load;

  template <class T, class Get, class Run>
  void in_batches(FrameId frame, const Get& get, const Run& run) const {
    std::array<T, most_buffers> batch{};
    for (std::size_t first = 0; first < load.objects; first += batch.size()) {
      const std::size_t count = std::min(batch.size(), load.objects - first);
      for (std::size_t index = 0; index < count; ++index) batch[index] = static_cast<T>(get(first + index));
      run(Span<const T>(batch.data(), count),
          FrameId{frame.index, (frame.seed * 1024) + static_cast<Word>(first), frame.every_byte});
    }
  }

  template <class Pointer>
  void compute(FrameId frame, const Pointer& pointer) const {
    in_batches<Word*>(frame, pointer, [this](auto buffers, FrameId batch) {
      write_words(buffers, load.words, batch.seed, stage.stream());
    });
  }

  template <class Name>
  void draw(FrameId frame, const Name& name) const {
    in_batches<GLuint>(frame, name,
                       [this](auto buffers, FrameId batch) { stage.draw_buffers(buffers, load.words, batch); });
  }

  [[nodiscard]] Contender classic(bool until_drawn) const {
    auto set = std::make_shared<Mappable>(Mappable::buffers(load.objects, load.words * sizeof(Word)));
    return stage.each_frame("map and unmap", [*this, set, until_drawn](FrameId frame) {
      set->map(stage.stream());
      compute(frame, [&](std::size_t index) { return set->pointer(index); });
      set->unmap(stage.stream());
      draw(frame, [&](std::size_t index) { return set->name(index); });
      if (until_drawn) glFinish();
    });
  }

  [[nodiscard]] Contender grouped(int slots) const {
    return group_by_hand(
        stage, Mappable::buffers(load.objects * slots, load.words * sizeof(Word)), slots,
        [*this](Mappable& set, std::size_t slot, FrameId frame) {
          compute(frame, [&](std::size_t index) { return set.pointer((slot * load.objects) + index); });
        },
        [*this](Mappable& set, std::size_t slot, FrameId frame) {
          draw(frame, [&](std::size_t index) { return set.name((slot * load.objects) + index); });
        });
  }

  [[nodiscard]] Contender scopes(std::vector<Buffer<Word>>& buffers) const {
    std::vector<Use> uses;
    uses.reserve(buffers.size());
    for (auto& buffer : buffers) uses.push_back(overwrite(buffer));
    return stage.each_frame("glferry", [*this, &buffers, uses](FrameId frame) {
      stage.ferry().with_cuda(stage.stream(), uses, [&](const Scope& scope) {
        compute(frame, [&](std::size_t index) { return scope.write(buffers[index]).data(); });
      });
      draw(frame, [&](std::size_t index) { return buffers[index].gl_name(); });
      glFinish();
    });
  }
};

std::size_t free_gpu_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  must(cudaMemGetInfo(&free, &total));
  return free;
}

}  // namespace

Row stream_buffers(Buffers load, int slots) {
  Stage stage;
  const BufferWork work{stage, load};
  const std::vector<ObjectSpec> objects(load.objects, BufferSpec<Word>{load.words});
  auto channel = channel_to_gl(stage.ferry(), {.slots = slots}, objects);
  BareRing bare(slots, objects);

  const auto through_channel = [&](FrameId frame) {
    channel.sender.send(stage.stream(), [&](const OutgoingCudaFrame& out) {
      work.compute(frame, [&](std::size_t index) { return out.span<Word>(index).data(); });
    });
    channel.receiver.receive(
        [&](const IncomingGlFrame& in) { work.draw(frame, [&](std::size_t index) { return in.gl_name(index); }); });
  };
  const auto through_bare_ring = [&](FrameId frame) {
    bare.frame(
        stage.stream(),
        [&](const auto& slot) { work.compute(frame, [&](std::size_t index) { return slot[index].data; }); },
        [&](const auto& slot) { work.draw(frame, [&](std::size_t index) { return slot[index].name; }); });
  };
  return stage.measure({stage.each_frame("glferry", through_channel), work.classic(false),
                        stage.each_frame("bare shared memory", through_bare_ring), work.grouped(slots)},
                       slots > 3 ? 2 * frames : frames);
}

Row scope_buffers(Buffers load) {
  Stage stage;
  const BufferWork work{stage, load};
  std::vector<Buffer<Word>> buffers(load.objects);
  for (auto& buffer : buffers) buffer = Buffer<Word>(stage.ferry(), load.words);
  return stage.measure({work.scopes(buffers), work.classic(true)}, frames);
}

Row wrapped_buffer(std::size_t words) {
  Stage stage;
  const BufferWork work{stage, {1, words}};
  const test::EngineBuffer engine{test::Words(words)};
  std::vector<Buffer<Word>> buffers;
  buffers.push_back(Buffer<Word>::wrap(stage.ferry(), engine.name));
  return stage.measure({work.scopes(buffers), work.classic(true)}, frames);
}

Row create_buffers() {
  constexpr std::size_t count = 1000;
  constexpr std::size_t words = 1024;
  Stage stage;
  std::vector<double> ours;
  std::vector<double> classic;
  std::size_t most_bytes = 0;
  for (int run = 0; run < timed_runs; ++run) {
    stage.ferry().release_memory();
    const std::size_t free_before = free_gpu_bytes();
    std::vector<Buffer<Word>> buffers(count);
    ours.push_back(microseconds_of([&] {
      for (auto& buffer : buffers) buffer = Buffer<Word>(stage.ferry(), words);
      glFinish();
    }));
    most_bytes = std::max(most_bytes, free_before - std::min(free_before, free_gpu_bytes()));
    BufferWork{stage, {count, words}}.scopes(buffers).run({1, true});

    std::optional<Mappable> registered;
    classic.push_back(microseconds_of([&] { registered = Mappable::buffers(count, words * sizeof(Word)); }));
  }
  Row row{.timings = {summarise("glferry", ours), summarise("create and register", classic)},
          .wrong_frames = stage.take_wrong_frames()};
  const double mebibytes = static_cast<double>(most_bytes) / 0x1p20;
  row.remark = fmt::format("{:.1f} ms and {:.0f} MiB for all; the targets are 100 ms and 32 MiB",
                           row.timings[0].median / 1000, mebibytes);
  row.other_targets_met = row.timings[0].median < 100'000 && mebibytes < 32;
  return row;
}

}  // namespace glferry::bench
