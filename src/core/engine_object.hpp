#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "core/custody.hpp"
#include "platform/gl_framebuffer.hpp"
#include "support/weak_map.hpp"
#include "transport/transport.hpp"

namespace glferry::detail {

enum class EngineKind : GLenum {
  buffer = GL_BUFFER,
  texture = GL_TEXTURE,
  renderbuffer = GL_RENDERBUFFER,
  framebuffer = GL_FRAMEBUFFER
};

[[nodiscard]] const char* noun_for(EngineKind kind);

/// A GL object that the program owns, as it was when it was wrapped. It needs the GL context.
///
/// GL reuses names at once, and CUDA would go on using the deleted object with no error. Nothing but a
/// label can tell the two apart, so the object's label gets a random mark at its end.
class EngineObject : Immovable {
 public:
  EngineObject(const Gl& gl, EngineKind kind, GLuint name, std::uint64_t identity);
  /// It is only ever copied from, so it needs no mark.
  EngineObject(const Gl& gl, const GlAttachment& attachment);

  [[nodiscard]] EngineKind kind() const noexcept { return kind_; }
  [[nodiscard]] GLuint name() const noexcept { return name_; }
  /// The program's own, without the mark.
  [[nodiscard]] const std::string& label() const noexcept { return label_; }
  [[nodiscard]] std::size_t buffer_bytes() const noexcept { return state_.bytes; }
  [[nodiscard]] const GlImage& image() const noexcept { return state_.image; }
  [[nodiscard]] Custody& custody() noexcept { return custody_; }
  [[nodiscard]] Borrowed borrow(std::size_t offset, bool whole) const;

  [[nodiscard]] bool unchanged() const { return exists() && is_marked() && look() == state_; }
  /// Throws if it is no longer as it was, or is CPU-mapped.
  void verify(const Site& wrapped_at) const;

 private:
  struct State {
    std::size_t bytes = 0;
    GlImage image;

    bool operator==(const State&) const = default;
  };

  [[nodiscard]] bool exists() const;
  [[nodiscard]] State look() const;
  void mark();
  [[nodiscard]] bool is_marked() const;

  const Gl& gl_;
  EngineKind kind_;
  GLuint name_;
  std::uint64_t identity_ = 0;
  GlAttachment attachment_{};
  State state_;
  std::string label_;
  std::string mark_;
  Custody custody_;
};

/// Gives all wraps of one GL object the same `EngineObject`.
class EngineObjects {
 public:
  [[nodiscard]] std::shared_ptr<EngineObject> find_or_add(const Gl& gl, EngineKind kind, GLuint name);

  // glferry's own objects must not be wrapped: they would have two owners.
  void add_own(EngineKind kind, GLuint name);
  void remove_own(EngineKind kind, GLuint name) noexcept;

 private:
  std::mutex mutex_;
  std::set<std::pair<EngineKind, GLuint>> own_;
  WeakMap<std::pair<EngineKind, GLuint>, EngineObject> objects_;
  std::uint64_t last_identity_ = 0;
};

}  // namespace glferry::detail
