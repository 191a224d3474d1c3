#pragma once

#include <cstddef>
#include <glferry/object.hpp>
#include <glferry/span.hpp>
#include <optional>
#include <vector>

namespace glferry {

/// A buffer whose element type is known only at run time. Most programs want `Buffer<T>`.
class GLFERRY_API UntypedBuffer : public Object {
 public:
  UntypedBuffer() noexcept = default;
  UntypedBuffer(Context& ferry, ElementType element, std::size_t count, std::string_view label = {},
                const Site& site = Site::here());

  static UntypedBuffer wrap(Context& ferry, ElementType element, GlName name, std::size_t byte_offset,
                            std::optional<std::size_t> count, std::string_view label = {},
                            const Site& site = Site::here());

  /// The number of elements; 0 after a move.
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] std::size_t size_bytes() const noexcept;

  void upload_elements(const void* source, std::size_t first, std::size_t count, const Site& site = Site::here());
  void download_elements(void* target, std::size_t first, std::size_t count, const Site& site = Site::here()) const;
};

/// A GL buffer that the compute device can use, for any of GL's buffer targets. It starts as zeros,
/// may be empty, and cannot be CPU-mapped. Its spans are aligned to 256 bytes.
///
/// Creating, uploading and downloading need the GL context, and no scope may hold the buffer.
template <class T>
class Buffer : public UntypedBuffer {
 public:
  using value_type = T;

  Buffer() noexcept = default;
  Buffer(Context& ferry, std::size_t count, std::string_view label = {}, const Site& site = Site::here())
      : UntypedBuffer(ferry, ElementType::of<T>(), count, label, site) {}

  /// Borrows a buffer that the program owns, with as many elements as fit. The program may orphan
  /// it at the same size. If it is resized, deleted or CPU-mapped, its next use throws.
  /// With no `label` it takes GL's.
  static Buffer wrap(Context& ferry, GlName name, std::string_view label = {}, const Site& site = Site::here()) {
    return Buffer(UntypedBuffer::wrap(ferry, ElementType::of<T>(), name, 0, std::nullopt, label, site));
  }

  /// Borrows `count` elements from `byte_offset` on; its spans are aligned as that offset is.
  /// Overwriting a range keeps the rest. Disjoint ranges may share a scope, but GL gives up the whole
  /// buffer, so they cannot be in two.
  static Buffer wrap_range(Context& ferry, GlName name, std::size_t byte_offset, std::size_t count,
                           std::string_view label = {}, const Site& site = Site::here()) {
    return Buffer(UntypedBuffer::wrap(ferry, ElementType::of<T>(), name, byte_offset, count, label, site));
  }

  /// Copies host data to the elements from `first` on. `source` is free when it returns.
  void upload(Span<const T> source, std::size_t first = 0, const Site& site = Site::here()) {
    upload_elements(source.data(), first, source.size(), site);
  }

  /// Fills `target` with the elements from `first` on. It waits for earlier work on the buffer.
  void download(Span<T> target, std::size_t first = 0, const Site& site = Site::here()) const {
    download_elements(target.data(), first, target.size(), site);
  }

  [[nodiscard]] std::vector<T> download(const Site& site = Site::here()) const {
    std::vector<T> elements(size());
    download(elements, 0, site);
    return elements;
  }

 private:
  explicit Buffer(UntypedBuffer untyped) noexcept : UntypedBuffer(std::move(untyped)) {}
};

}  // namespace glferry
