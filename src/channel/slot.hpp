#pragma once

#include <array>
#include <glferry/frame.hpp>
#include <optional>

#include "core/lease.hpp"

namespace glferry::detail {

/// One slot's objects, and the frame in them. Only the end that holds the slot touches it.
struct Slot {
  std::unique_ptr<Lease> lease;
  std::uint64_t sizes_version = 0;
  bool stopgap = false;
  std::optional<GlImageCopier> copier;

  std::uint64_t number = 0;
  Site begun_at;
  std::optional<ElementType> value_type;
  alignas(64) std::array<std::byte, max_frame_value_bytes> value{};

  // Each of these checks its arguments.
  [[nodiscard]] const Lease::Item& item(std::size_t object) const;
  [[nodiscard]] const Lease::Item& buffer(std::size_t object) const;
  [[nodiscard]] const Lease::Item& texture(std::size_t object) const;
  void set_count(std::size_t object, std::size_t count) const;
  void set_extent(std::size_t object, Extent extent) const;
  [[nodiscard]] const void* value_as(ElementType type) const;
};

}  // namespace glferry::detail
