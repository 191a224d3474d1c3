#pragma once

#include <cstddef>
#include <cstdint>
#include <glferry/detail/view_traits.hpp>
#include <glferry/object.hpp>
#include <memory>

namespace glferry {
namespace detail {
class ChannelCore;
}  // namespace detail

/// The most bytes that a frame's value may have.
inline constexpr std::size_t max_frame_value_bytes = 256;

/// Packed elements or texels to copy into a frame: the compute device's memory, or the host's.
/// Device and pinned memory are read in stream order.
struct CopySource {
  const void* data;
  std::size_t count;
  ElementType element;

  template <class Range, class T = detail::ElementOf<const Range>>
  CopySource(const Range& range) noexcept : data(range.data()), count(range.size()), element(ElementType::of<T>()) {}
};

/// A move-only guard on one slot of a channel. `object` is an index into the channel's objects.
/// It may outlive its channel. It is false once it was sent, released or moved from.
class GLFERRY_API Frame {
 public:
  Frame() noexcept = default;
  Frame(Frame&& other) noexcept;
  Frame& operator=(Frame&& other) noexcept;
  ~Frame();

  explicit operator bool() const noexcept { return channel_ != nullptr; }

  /// How many frames were sent before this one.
  [[nodiscard]] std::uint64_t number(const Site& site = Site::here()) const;

  /// The elements of a buffer that this frame uses, from the first on.
  [[nodiscard]] std::size_t count(std::size_t object = 0, const Site& site = Site::here()) const;
  /// The texels of a texture that this frame uses, from the origin on.
  [[nodiscard]] Extent extent(std::size_t object = 0, const Site& site = Site::here()) const;
  /// The whole object, of which the frame may use a part.
  [[nodiscard]] ObjectSpec spec(std::size_t object = 0, const Site& site = Site::here()) const;

  [[nodiscard]] bool has_value(const Site& site = Site::here()) const;
  /// What the sender gave to `set_value`. Throws if that was nothing, or another type.
  template <class T>
  [[nodiscard]] T value(const Site& site = Site::here()) const {
    return *static_cast<const T*>(value_bytes(ElementType::of<T>(), site));
  }

 protected:
  template <class View>
  [[nodiscard]] View typed_view(std::size_t object, const Site& site) const {
    return detail::ViewTraits<View>::make(raw_view(object, detail::ViewTraits<View>::type(), site));
  }

  [[nodiscard]] GlName name_of(std::size_t object, const Site& site) const;
  void finish(const char* call, const Site& site);

 private:
  friend struct detail::Internals;

  [[nodiscard]] const void* value_bytes(ElementType type, const Site& site) const;
  [[nodiscard]] detail::RawView raw_view(std::size_t object, const detail::ViewType& type, const Site& site) const;

  std::shared_ptr<detail::ChannelCore> channel_;
  int slot_ = 0;
  bool outgoing_ = false;
  int exceptions_at_entry_ = 0;
};

/// A frame that is being written. Its contents are undefined at first, and it uses the whole of each
/// object. Destroying it without `send` publishes nothing.
class GLFERRY_API OutgoingFrame : public Frame {
 public:
  /// Says that only a part is used. It costs nothing; views made afterwards have that size.
  void set_count(std::size_t count, std::size_t object = 0, const Site& site = Site::here());
  void set_extent(Extent extent, std::size_t object = 0, const Site& site = Site::here());

  template <class T>
  void set_value(const T& value, const Site& site = Site::here()) {
    static_assert(sizeof(T) <= max_frame_value_bytes && alignof(T) <= 64, "put large values into a buffer");
    set_value_bytes(&value, ElementType::of<T>(), site);
  }

  /// Publishes the frame, behind the work queued so far. If it throws, nothing is published.
  void send(const Site& site = Site::here()) { finish("send", site); }

 private:
  void set_value_bytes(const void* value, ElementType type, const Site& site);
};

/// A frame that is being read. Its slot returns to the sender behind the work queued so far.
class IncomingFrame : public Frame {
 public:
  /// As the destructor, which cannot throw and leaves its error to the receiver's next call.
  void release(const Site& site = Site::here()) { finish("release", site); }
};

class GLFERRY_API OutgoingCudaFrame : public OutgoingFrame {
 public:
  template <class T>
  [[nodiscard]] Span<T> span(std::size_t object = 0, const Site& site = Site::here()) const {
    return typed_view<Span<T>>(object, site);
  }

  template <class Texel, Shape S = Shape::plane>
  [[nodiscard]] ImageView<Texel, S> image(std::size_t object = 0, const Site& site = Site::here()) const {
    return typed_view<ImageView<Texel, S>>(object, site);
  }

  /// A buffer takes the source's count. A texture takes as many texels as its extent, into level 0.
  void copy_from(const CopySource& source, std::size_t object = 0, const Site& site = Site::here());
};

class IncomingCudaFrame : public IncomingFrame {
 public:
  template <class T>
  [[nodiscard]] Span<const T> span(std::size_t object = 0, const Site& site = Site::here()) const {
    return typed_view<Span<const T>>(object, site);
  }

  template <class Texel, Shape S = Shape::plane>
  [[nodiscard]] ImageView<const Texel, S> image(std::size_t object = 0, const Site& site = Site::here()) const {
    return typed_view<ImageView<const Texel, S>>(object, site);
  }
};

class GLFERRY_API OutgoingGlFrame : public OutgoingFrame {
 public:
  /// Each slot has its own names, and a resize changes them.
  [[nodiscard]] GlName gl_name(std::size_t object = 0, const Site& site = Site::here()) const {
    return name_of(object, site);
  }

  /// Copies with GL. The frame takes the source's count or extent. Of a smaller texture only level 0 is copied.
  void copy_from(const Object& source, std::size_t object = 0, const Site& site = Site::here());
};

class IncomingGlFrame : public IncomingFrame {
 public:
  /// Each slot has its own names, and a resize changes them.
  [[nodiscard]] GlName gl_name(std::size_t object = 0, const Site& site = Site::here()) const {
    return name_of(object, site);
  }
};

}  // namespace glferry
