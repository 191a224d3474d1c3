#include <fmt/format.h>

#include "doctor/probes.hpp"
#include "doctor/uuid_text.hpp"
#include "platform/display_gl.hpp"
#include "platform/egl.hpp"
#include "platform/gl.hpp"
#include "platform/headless_gl.hpp"
#include "support/failure.hpp"

namespace glferry::doctor {
namespace {

/// `make_current` returns whatever must live while the context is read.
template <class MakeCurrent>
Renderer read_renderer(std::string source, const MakeCurrent& make_current) {
  Renderer renderer{.source = std::move(source)};
  try {
    [[maybe_unused]] const auto context = make_current();
    const detail::Gl::Owner gl = detail::Gl::adopt(true);
    renderer.vendor = gl->facts().vendor;
    renderer.name = gl->facts().renderer;
    renderer.version = gl->facts().version;
    for (const detail::Uuid& gpu : gl->facts().gpus) renderer.uuids.push_back(to_text(gpu));
  } catch (const detail::Failure& failure) {
    renderer.error = failure.code == ErrorCode::no_gl_context ? "It makes no desktop GL context." : failure.cause;
  }
  return renderer;
}

}  // namespace

Renderer probe_display(std::vector<std::string>& x_extensions) {
  return read_renderer("display", [&] {
    x_extensions = detail::make_display_gl_current();
    return true;
  });
}

void probe_egl_devices(const std::function<void(const Renderer&)>& report) {
  try {
    for (int index = 0; const detail::EglDevice& device : detail::Egl::get().devices()) {
      const std::string source = fmt::format("EGL device {}", index++);
      report({.source = source});
      report(read_renderer(source, [&] { return detail::HeadlessGl::on_device(device.handle); }));
    }
  } catch (const detail::Failure& failure) {
    report({.error = failure.cause, .source = "EGL"});
  }
}

}  // namespace glferry::doctor
