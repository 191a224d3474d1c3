#pragma once

#include <glferry/access.hpp>
#include <glferry/detail/view_traits.hpp>
#include <memory>

namespace glferry {
namespace detail {
class Lease;
}  // namespace detail

/// While it is open, the compute device holds its objects and GL must leave them alone. It is
/// move-only, and keeps the objects' storage alive.
///
/// End it with the GL context current. The destructor ends it too, but cannot throw: the Context's
/// next scope throws what it found. It is false once it has ended or was moved from.
class GLFERRY_API Scope {
 public:
  Scope() noexcept = default;
  Scope(Scope&& other) noexcept;
  Scope& operator=(Scope&& other) noexcept;
  ~Scope();

  explicit operator bool() const noexcept { return lease_ != nullptr; }

  template <class T>
  [[nodiscard]] Span<const T> read(const Buffer<T>& buffer, const Site& site = Site::here()) const {
    return view<Span<const T>>(buffer, site);
  }

  /// Throws if the scope holds the buffer for reading only.
  template <class T>
  [[nodiscard]] Span<T> write(const Buffer<T>& buffer, const Site& site = Site::here()) const {
    return view<Span<T>>(buffer, site);
  }

  template <class Texel, Shape S = Shape::plane>
  [[nodiscard]] ImageView<const Texel, S> read(const Texture& texture, const Site& site = Site::here()) const {
    return view<ImageView<const Texel, S>>(texture, site);
  }

  template <class Texel, Shape S = Shape::plane>
  [[nodiscard]] ImageView<Texel, S> write(const Texture& texture, const Site& site = Site::here()) const {
    return view<ImageView<Texel, S>>(texture, site);
  }

  /// Any view that fits the object. A span of `std::byte` fits every buffer.
  template <class View>
  [[nodiscard]] View view(const Object& object, const Site& site = Site::here()) const {
    return detail::ViewTraits<View>::make(raw_view(object, detail::ViewTraits<View>::type(), site));
  }

  /// Hands the objects back to GL, behind the work that was queued on the scope's stream.
  /// On the wrong thread it throws and stays open. After any other error it has ended.
  void end(const Site& site = Site::here());

 private:
  friend class Context;
  friend struct detail::Internals;

  void close(const char* call, const Site& site);
  [[nodiscard]] detail::RawView raw_view(const Object& object, const detail::ViewType& type, const Site& site) const;
  [[nodiscard]] detail::RawView raw_view(std::size_t index) const;

  std::shared_ptr<detail::ContextCore> context_;
  detail::Lease* lease_ = nullptr;
  int exceptions_at_entry_ = 0;
};

}  // namespace glferry
