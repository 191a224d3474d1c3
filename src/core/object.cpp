#include <glferry/object.hpp>

#include "core/internals.hpp"
#include "support/layout.hpp"

namespace glferry {

using detail::Internals;
using detail::with_core;

const std::shared_ptr<detail::ObjectCore>& Internals::core(const Object& object) {
  if (!object.core_) throw moved_from().about(describe(object));
  return object.core_;
}

const std::shared_ptr<detail::ObjectCore>& Internals::core_in(const ContextCore& context, const Object& object) {
  if (core(object) && object.context_.get() == &context) return object.core_;
  throw Failure(ErrorCode::wrong_context, "It belongs to another glferry::Context.",
                "Use the Context that made it. One Context serves all GL contexts that share objects.")
      .about(describe(object));
}

std::string Internals::describe(const Object& object) {
  return object.core_ ? object.core_->describe() : describe_labelled("object", object.label_);
}

void Internals::bind(Object& object, std::shared_ptr<ContextCore> context, std::shared_ptr<ObjectCore> core) {
  object.label_ = core->label();
  object.context_ = std::move(context);
  object.core_ = std::move(core);
}

Object::Object(Context& ferry, const ObjectSpec& spec, std::string_view label, const Site& site) {
  const auto describe = [&] { return detail::describe_labelled(spec.is_texture ? "texture" : "buffer", label); };
  detail::reporting({spec.is_texture ? "Texture" : "Buffer", site}, describe, [&] {
    const auto& context = Internals::core(ferry);
    Internals::bind(*this, context, context->create(spec, label));
  });
}

Object::Object(Object&& other) noexcept
    // NOLINTNEXTLINE(performance-move-constructor-init): the label stays behind on purpose
    : context_(std::move(other.context_)), core_(std::move(other.core_)), label_(other.label_) {}

Object& Object::operator=(Object&& other) noexcept {
  Object replaced(std::move(other));
  context_.swap(replaced.context_);
  core_.swap(replaced.core_);
  label_.swap(replaced.label_);
  return *this;
}

Object::~Object() = default;

GlName Object::gl_name(const Site& site) const {
  return with_core(*this, {"gl_name", site}, [](const auto& core) { return core->gl_name(); });
}

Transport Object::transport(const Site& site) const {
  return with_core(*this, {"transport", site}, [](const auto& core) { return core->storage().backend().kind(); });
}

bool Object::is_copied(const Site& site) const {
  return with_core(*this, {"is_copied", site}, [](const auto& core) { return core->is_copied(); });
}

}  // namespace glferry
