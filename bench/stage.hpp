#pragma once

#include <cuda_runtime_api.h>

#include <glferry/glferry.hpp>

#include "kernels.hpp"
#include "measure.hpp"
#include "support/gl_work.hpp"
#include "support/render_target.hpp"

namespace glferry::bench {

/// Throws unless a baseline's CUDA call succeeded.
void must(cudaError_t result);
[[nodiscard]] std::shared_ptr<CUstream_st> create_stream();

/// A frame in a pass. Its seed differs from every earlier frame's, so stale contents always show.
struct FrameId {
  Word index;
  Word seed;
  bool every_byte;
};

/// What all contenders of a case share: the contexts, a stream, and GL's work, which is a vertex
/// shader that checks what CUDA wrote.
class Stage {
 public:
  explicit Stage(std::unique_ptr<test::GlContext> gl = test::GlContext::create(),
                 Transport transport = Transport::shared);

  [[nodiscard]] Context& ferry() { return ferry_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  /// One draw for all. Buffer `i` should hold the pattern of the frame's seed plus `i`.
  void draw_buffers(Span<const GLuint> buffers, std::size_t words, FrameId frame) const;
  void draw_buffer(GLuint buffer, std::size_t words, FrameId frame) const { draw_buffers({&buffer, 1}, words, frame); }
  /// `scale` turns a sampled channel into the byte that it was made from.
  void draw_image(GLuint texture, Extent extent, FrameId frame, float scale = 1, Word channel_mask = 0xffffffff) const;

  /// Calls `step` for each frame of a pass, and waits for the GPU at the end.
  [[nodiscard]] Contender each_frame(std::string name, std::function<void(FrameId)> step);
  [[nodiscard]] FrameId next_frame(Word index, const Pass& pass) { return {index, ++seeds_, pass.every_byte}; }
  void finish() const;

  [[nodiscard]] std::uint64_t take_wrong_frames() const;
  [[nodiscard]] Row measure(const std::vector<Contender>& contenders, std::uint32_t frames) const;

 private:
  void draw(const test::Program& program, std::size_t places, FrameId frame) const;

  std::unique_ptr<test::GlContext> gl_;
  Context ferry_;
  std::shared_ptr<CUstream_st> stream_;
  test::RenderTarget target_{1, 1};
  test::Program check_buffer_;
  test::Program check_image_;
  test::EngineBuffer wrong_;
  Word seeds_ = 0;
};

}  // namespace glferry::bench
