#pragma once

#include <glferry/site.hpp>
#include <glferry/spec.hpp>
#include <glferry/transport.hpp>
#include <memory>
#include <string_view>

namespace glferry {

class Context;

namespace detail {
class ContextCore;
class ObjectCore;
struct Internals;
}  // namespace detail

/// What buffers and textures have in common. An object is move-only, and its size and GL name never
/// change: to resize, assign a new one. GL holds it except inside a scope.
///
/// It may be destroyed on any thread, with work in flight, in a scope, after its Context or GL
/// context, or at exit. GL must not use its name afterwards. One that was default-constructed or
/// moved from is false, and throws `moved_from` when used.
class GLFERRY_API Object {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  explicit operator bool() const noexcept { return core_ != nullptr; }

  [[nodiscard]] GlName gl_name(const Site& site = Site::here()) const;
  [[nodiscard]] Transport transport(const Site& site = Site::here()) const;

  /// True for a wrapped image that CUDA cannot reach as it is. Each scope then copies it, with GL,
  /// to or from an image on `transport()`.
  [[nodiscard]] bool is_copied(const Site& site = Site::here()) const;

  /// The name in error messages and GL debuggers.
  [[nodiscard]] std::string_view label() const noexcept { return label_; }

 protected:
  Object() noexcept = default;
  Object(Context& ferry, const ObjectSpec& spec, std::string_view label, const Site& site);
  Object(Object&& other) noexcept;
  Object& operator=(Object&& other) noexcept;
  ~Object();

 private:
  friend struct detail::Internals;

  std::shared_ptr<detail::ContextCore> context_;  // Declared first: it must outlive the core.
  std::shared_ptr<detail::ObjectCore> core_;
  std::string label_;  // Stays behind in a move, so that the error can name the object.
};

}  // namespace glferry
