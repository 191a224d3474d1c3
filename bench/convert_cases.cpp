#include <algorithm>
#include <array>

#include "cases.hpp"
#include "classic.hpp"
#include "convert_kernels.hpp"

namespace glferry::bench {
namespace {

constexpr std::uint32_t frames = 240;

/// Draws the pattern as points, into colour and depth: all of it, or the places that will be checked.
class PointRenderer {
 public:
  explicit PointRenderer(Extent extent) : extent_(extent) {
    glViewport(0, 0, extent.width, extent.height);
    glDisable(GL_RASTERIZER_DISCARD);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_ALWAYS);
  }

  void draw(GLuint colour, GLuint depth, FrameId frame) {
    GLuint& framebuffer = framebuffers_[colour];
    if (framebuffer == 0) {
      glCreateFramebuffers(1, &framebuffer);
      glNamedFramebufferTexture(framebuffer, GL_COLOR_ATTACHMENT0, colour, 0);
      glNamedFramebufferTexture(framebuffer, GL_DEPTH_ATTACHMENT, depth, 0);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    program_.use();
    glUniform2ui(0, extent_.width, extent_.height);
    glUniform1ui(1, frame.seed);
    glUniform1i(2, frame.every_byte ? 1 : 0);
    glDrawArrays(GL_POINTS, 0, frame.every_byte ? static_cast<GLsizei>(extent_.count()) : 256);
  }

 private:
  Extent extent_;
  std::map<GLuint, GLuint> framebuffers_;
  test::Program program_{R"(
layout(location = 0) uniform uvec2 size;
layout(location = 1) uniform uint seed;
layout(location = 2) uniform bool everywhere;
flat out vec4 bytes;
void main() {
  uint i = everywhere ? gl_VertexID : pattern(gl_VertexID, ~seed) % (size.x * size.y);
  bytes = unpackUnorm4x8(pattern(i, seed));
  gl_Position = vec4((vec2(i % size.x, i / size.x) + 0.5) / size * 2 - 1, (pattern(i, seed) >> 24) / 128.0 - 1, 1);
})",
                         "flat in vec4 bytes; out vec4 colour; void main() { colour = bytes; }"};
};

}  // namespace

Row array_to_texture() {
  constexpr Extent extent{image_width, image_height};
  Stage stage;
  // More sources than slots, and no multiple of them, so that a stale slot shows.
  std::array<std::shared_ptr<float>, 5> sources;
  for (Word seed = 0; auto& source : sources) {
    source = device_array<float>(3 * extent.count());
    write_planes(source.get(), extent, seed++, stage.stream());
  }
  const auto source_of = [&](FrameId& frame) { return sources.at(frame.seed %= sources.size()).get(); };
  const auto draw = [&](GLuint texture, FrameId frame) { stage.draw_image(texture, extent, frame, 255, 0x00ffffff); };

  auto channel = channel_to_gl(stage.ferry(), {.slots = 3}, TextureSpec{extent.width, extent.height});
  const auto converted = [&](FrameId frame) {
    const auto planes = ArrayView::device(source_of(frame), {3, extent.height, extent.width});
    channel.sender.send(stage.stream(), [&](const OutgoingCudaFrame& out) { to_texture(planes, out, {.flip = true}); });
    draw(channel.receiver.receive()->gl_name(), frame);
  };

  Mappable texture = Mappable::textures(1, extent, GL_RGBA8);
  const auto texels = device_array<uchar4>(extent.count());
  const auto copied = [&](FrameId frame) {
    constexpr std::size_t row_bytes = extent.width * sizeof(uchar4);
    texture.map(stage.stream());
    planes_to_flipped_rgba(source_of(frame), texels.get(), extent, stage.stream());
    must(cudaMemcpy2DToArrayAsync(texture.array(0), 0, 0, texels.get(), row_bytes, row_bytes, extent.height,
                                  cudaMemcpyDeviceToDevice, stage.stream()));
    texture.unmap(stage.stream());
    draw(texture.name(0), frame);
  };
  return stage.measure({stage.each_frame("glferry", converted), stage.each_frame("kernel and copy", copied)}, frames);
}

Row texture_to_array() {
  constexpr Extent extent{1920, 1080};
  Stage stage;
  PointRenderer renderer(extent);
  const auto planes = device_array<float>(4 * extent.count());
  const auto wrong = device_array<Word>(frames);
  const auto check = [&](FrameId frame) {
    check_planes(planes.get(), extent, frame.seed, frame.every_byte, wrong.get() + frame.index, stage.stream());
  };
  const auto take_wrong_frames = [&] {
    std::array<Word, frames> flags{};
    must(cudaMemcpy(flags.data(), wrong.get(), sizeof flags, cudaMemcpyDeviceToHost));
    must(cudaMemsetAsync(wrong.get(), 0, sizeof flags, stage.stream()));
    return static_cast<std::uint64_t>(std::ranges::count(flags, 1U));
  };
  take_wrong_frames();

  auto channel = channel_to_cuda(stage.ferry(), {.slots = 3}, TextureSpec{extent.width, extent.height},
                                 TextureSpec{extent.width, extent.height, Format::depth32f});
  const auto converted = [&](FrameId frame) {
    channel.sender.send([&](const OutgoingGlFrame& out) { renderer.draw(out.gl_name(0), out.gl_name(1), frame); });
    channel.receiver.receive(stage.stream(), [&](const IncomingCudaFrame& in) {
      to_array({in, 0}, ArrayView::device(planes.get(), {3, extent.height, extent.width}));
      to_array({in, 1}, ArrayView::device(planes.get() + (3 * extent.count()), {extent.height, extent.width}));
      check(frame);
    });
  };

  const GLuint colour = create_plain_texture(extent, GL_RGBA8);
  const GLuint depth = create_plain_texture(extent, GL_DEPTH_COMPONENT32F);
  Mappable pixels = Mappable::buffers(2, extent.count() * sizeof(Word), false);
  const auto read_back = [&](FrameId frame) {
    renderer.draw(colour, depth, frame);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, pixels.name(0));
    glReadPixels(0, 0, extent.width, extent.height, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, pixels.name(1));
    glReadPixels(0, 0, extent.width, extent.height, GL_DEPTH_COMPONENT, GL_FLOAT, nullptr);
    pixels.map(stage.stream());
    render_to_planes(static_cast<uchar4*>(pixels.pointer(0)), static_cast<float*>(pixels.pointer(1)), planes.get(),
                     extent, stage.stream());
    check(frame);
    pixels.unmap(stage.stream());
  };
  return measure({stage.each_frame("glferry", converted), stage.each_frame("glReadPixels and kernel", read_back)},
                 frames, take_wrong_frames);
}

}  // namespace glferry::bench
