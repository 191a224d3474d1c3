#include "transport/self_test.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "platform/gl_transfer.hpp"
#include "support/backoff.hpp"
#include "support/failure.hpp"
#include "transport/handover.hpp"

namespace glferry::detail {
namespace {

constexpr TextureSpec test_texture{67, 41, Format::r32ui};
constexpr std::size_t test_words = test_texture.extent().count();
constexpr std::size_t test_bytes = test_words * sizeof(std::uint32_t);

using Words = std::vector<std::uint32_t>;

Words counting_from(std::uint32_t first) {
  Words words(test_words);
  std::iota(words.begin(), words.end(), first);
  return words;
}

Failure failed(const std::string& how) {
  return {ErrorCode::unsupported, "Its self-test failed: " + how + ".",
          "Update the driver, or choose another GLFERRY_TRANSPORT."};
}

// Nothing is queued behind a signal until the host has seen it, so a broken one hangs nothing.
void await(const Handover& handover, Side side) {
  for (const Backoff backoff; !handover.finished(side); backoff.pause()) {
    if (backoff.elapsed() > std::chrono::seconds(30)) throw failed("a signal did not arrive");
  }
}

}  // namespace

void run_self_test(Gl& gl, ComputeDevice& device, Backend& backend) {
  const auto buffer = backend.allocate(BufferSpec<std::uint32_t>{test_words});
  const auto texture = backend.allocate(test_texture);
  buffer->attach_gl();
  texture->attach_gl();
  const Words from_gl = counting_from(0x01020304);
  const Words from_compute = counting_from(0x50607080);
  Words in_buffer(test_words);
  Words in_texture(test_words);

  Handover handover(device);
  handover.add({buffer.get(), Access::read_write, test_bytes});
  handover.add({texture.get(), Access::read_write, test_bytes});
  upload_to_buffer(gl, buffer->gl_name(), 0, test_bytes, from_gl.data());
  upload_level(gl, texture->gl_name(), test_texture, 0, Pixels::at(from_gl.data()));
  handover.gl_release(std::nullopt);
  await(handover, Side::gl);

  NativeStream stream = handover.own_stream();
  handover.compute_acquire(stream);
  const ImageLevel& level = texture->memory().levels.front();
  device.copy(in_buffer.data(), buffer->memory().data, test_bytes, stream);
  device.read_image(in_texture.data(), level, test_texture, stream);
  device.copy(buffer->memory().data, from_compute.data(), test_bytes, stream);
  device.write_image(level, test_texture, level.extent, from_compute.data(), stream);
  handover.compute_release(stream);
  device.synchronize(stream);
  await(handover, Side::compute);
  handover.gl_acquire();
  const bool compute_saw_gl = in_buffer == from_gl && in_texture == from_gl;

  download_from_buffer(gl, buffer->gl_name(), 0, test_bytes, in_buffer.data());
  download_level(gl, texture->gl_name(), test_texture, 0, Pixels::at(in_texture.data()));
  if (!compute_saw_gl) throw failed("the compute device did not see what GL wrote");
  if (in_buffer != from_compute || in_texture != from_compute)
    throw failed("GL did not see what the compute device wrote");
}

}  // namespace glferry::detail
