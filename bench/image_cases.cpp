#include "bare_ring.hpp"
#include "cases.hpp"
#include "classic.hpp"

namespace glferry::bench {
namespace {

constexpr TextureSpec image{image_width, image_height, Format::rgba32f};
constexpr int slots = 3;

Contender through_channel(Stage& stage) {
  auto channel =
      std::make_shared<Channel<CudaSender, GlReceiver>>(channel_to_gl(stage.ferry(), {.slots = slots}, image));
  return stage.each_frame("glferry", [&stage, channel](FrameId frame) {
    channel->sender.send(stage.stream(),
                         [&](ImageView<float4> out) { write_image(out.surface_object(), frame.seed, stage.stream()); });
    stage.draw_image(channel->receiver.receive()->gl_name(), image.extent(), frame);
  });
}

}  // namespace

Row stream_image() {
  Stage stage;
  Mappable one = Mappable::textures(1, image.extent(), GL_RGBA32F);
  BareRing bare(slots, {image});
  const SlotWork compute = [&](Mappable& set, std::size_t slot, FrameId frame) {
    write_image(set.surface(slot), frame.seed, stage.stream());
  };
  const SlotWork draw = [&](Mappable& set, std::size_t slot, FrameId frame) {
    stage.draw_image(set.name(slot), image.extent(), frame);
  };

  const auto mapped = [&](FrameId frame) {
    one.map(stage.stream());
    compute(one, 0, frame);
    one.unmap(stage.stream());
    draw(one, 0, frame);
  };
  const auto through_bare_ring = [&](FrameId frame) {
    bare.frame(
        stage.stream(), [&](const auto& slot) { write_image(slot[0].surface, frame.seed, stage.stream()); },
        [&](const auto& slot) { stage.draw_image(slot[0].name, image.extent(), frame); });
  };
  return stage.measure(
      {through_channel(stage), stage.each_frame("mapped texture", mapped),
       stage.each_frame("bare shared memory", through_bare_ring),
       group_by_hand(stage, Mappable::textures(slots, image.extent(), GL_RGBA32F), slots, compute, draw)},
      360);
}

Row stream_image_against_pixel_buffer() {
  Stage stage;
  Mappable pixels = Mappable::buffers(1, image.extent().count() * sizeof(float4));
  const GLuint texture = create_plain_texture(image.extent(), GL_RGBA32F);
  const auto uploaded = [&](FrameId frame) {
    pixels.map(stage.stream());
    write_image(static_cast<float4*>(pixels.pointer(0)), frame.seed, stage.stream());
    pixels.unmap(stage.stream());
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixels.name(0));
    glTextureSubImage2D(texture, 0, 0, 0, image.width, image.height, GL_RGBA, GL_FLOAT, nullptr);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    stage.draw_image(texture, image.extent(), frame);
  };
  return stage.measure({through_channel(stage), stage.each_frame("mapped pixel buffer", uploaded)}, 120);
}

}  // namespace glferry::bench
