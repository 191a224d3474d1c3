#include "core/engine_object.hpp"

#include <fmt/format.h>

#include "platform/gl_storage.hpp"
#include "support/failure.hpp"

namespace glferry::detail {
namespace {

Failure changed(const char* problem, const std::string& cause, const char* fix) {
  return Failure(ErrorCode::object_changed, cause, fix).about({}, problem);
}

}  // namespace

const char* noun_for(EngineKind kind) {
  if (kind == EngineKind::buffer) return "buffer";
  return kind == EngineKind::texture ? "texture" : "renderbuffer";
}

EngineObject::EngineObject(const Gl& gl, EngineKind kind, GLuint name, std::uint64_t identity)
    : gl_(gl), kind_(kind), name_(name), identity_(identity), state_(look()) {
  if (state_.exists) return;
  throw Failure(ErrorCode::invalid_argument, fmt::format("This GL context has no {} with that name.", noun_for(kind)),
                "Check the name and its kind. A name from glGen* becomes an object when it is first bound.");
}

EngineObject::State EngineObject::look() const {
  if (kind_ == EngineKind::buffer) {
    if (gl_.IsBuffer(name_) == GL_FALSE) return {};
    return {true, static_cast<std::size_t>(buffer_parameter(gl_, name_, GL_BUFFER_SIZE)), {}};
  }
  const auto image = kind_ == EngineKind::texture ? inspect_texture(gl_, name_) : inspect_renderbuffer(gl_, name_);
  return image ? State{true, 0, *image} : State{};
}

Borrowed EngineObject::borrow(std::size_t offset, bool whole) const {
  return {name_, kind_ == EngineKind::buffer ? GL_BUFFER : state_.image.target, offset, whole, identity_};
}

void EngineObject::verify(const Site& wrapped_at) const {
  const State now = look();
  if (!now.exists) {
    throw changed("was deleted outside glferry", fmt::format("GL has not had it since some time after it was wrapped at {}.", to_string(wrapped_at)),
                  "Destroy the wrapper when you delete the GL object, and wrap the one that replaces it.");
  }
  if (now.bytes != state_.bytes) {
    throw changed("was resized outside glferry",
                  fmt::format("It had {} bytes when it was wrapped at {}, and has {} now.", state_.bytes, to_string(wrapped_at), now.bytes),
                  "Wrap it again after each glBufferData that changes its size.");
  }
  if (now.image != state_.image) {
    throw changed("changed size or format outside glferry",
                  fmt::format("It was {} when it was wrapped at {}, and is {} now.", describe(state_.image), to_string(wrapped_at), describe(now.image)),
                  "Wrap it again after each call that changes its size, format or levels.");
  }
  if (kind_ == EngineKind::buffer && buffer_parameter(gl_, name_, GL_BUFFER_MAPPED) != GL_FALSE) {
    throw changed("is mapped for the CPU", "glMapBuffer holds it, so nothing else may read or write it.", "Call glUnmapBuffer first.");
  }
}

std::shared_ptr<EngineObject> EngineObjects::find_or_add(const Gl& gl, EngineKind kind, GLuint name) {
  const std::scoped_lock lock(mutex_);
  if (auto known = objects_.find({kind, name}); known && known->unchanged()) return known;
  auto added = std::make_shared<EngineObject>(gl, kind, name, ++last_identity_);
  objects_.insert({kind, name}, added);
  return added;
}

}  // namespace glferry::detail
