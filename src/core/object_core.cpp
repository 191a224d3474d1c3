#include "core/object_core.hpp"

#include <fmt/format.h>

#include "platform/gl_label.hpp"
#include "support/failure.hpp"
#include "support/layout.hpp"

namespace glferry::detail {

ObjectCore::~ObjectCore() {
  if (!wrapping_) names_.remove_own(kind(), gl_name());
  graveyard_.bury(std::move(storage_));
}

EngineKind ObjectCore::kind() const noexcept {
  if (wrapping_) return wrapping_->source->kind();
  return spec().is_texture ? EngineKind::texture : EngineKind::buffer;
}

std::string ObjectCore::describe() const {
  const std::string named = describe_labelled(noun_for(kind()), label_);
  return gl_name() != 0 ? fmt::format("{} (GL name {})", named, gl_name()) : named;
}

void ObjectCore::attach_gl(const Gl& gl) {
  if (attached_) return;
  storage_->attach_gl();
  attached_ = true;
  if (wrapping_) return;
  names_.add_own(kind(), gl_name());
  set_gl_label(gl, static_cast<GLenum>(kind()), gl_name(), label_);
}

void ObjectCore::verify(Access access) const {
  if (!wrapping_) return;
  wrapping_->source->verify(wrapping_->site);
  const GlImage& image = wrapping_->source->image();
  if (access != Access::read && (image.samples > 0 || has_stencil(image) || image.target == GL_FRAMEBUFFER)) {
    throw Failure(ErrorCode::unsupported,
                  "It is a framebuffer's attachment, or has samples or stencil that a write would lose.",
                  "Use read(), and write to another texture.")
        .about({}, "can only be read");
  }
}

void ObjectCore::check_held_by_gl() {
  if (custody().holder == nullptr) return;
  throw Failure(ErrorCode::in_use,
                fmt::format("The scope that began at {} still holds {}.", to_string(custody().since()),
                            wrapping_ ? "its GL object" : "it"),
                "End that scope first, or do all the work in that one.")
      .about(describe(), "is already in a scope");
}

void ObjectCore::update_copy() {
  if (!wrapping_ || !wrapping_->copier) return;
  wrapping_->copier->copy(gl_image(), image_of(storage_->gl_name(), spec().texture), spec().texture);
}

void ObjectCore::update_original() {
  if (!wrapping_ || !wrapping_->copier) return;
  wrapping_->copier->copy(image_of(storage_->gl_name(), spec().texture), gl_image(), spec().texture);
}

Sentry& ObjectCore::sentry(ComputeDevice& device) {
  if (!sentry_) sentry_ = std::make_unique<Sentry>(device, spec());
  return *sentry_;
}

}  // namespace glferry::detail
