#include "channel/slot.hpp"

#include <fmt/format.h>

#include "support/failure.hpp"
#include "support/layout.hpp"

namespace glferry::detail {
namespace {

const Lease::Item& of_kind(const Lease::Item& item, std::size_t object, bool is_texture) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): items live in their lease
  if (item.object->spec().is_texture == is_texture) return item;
  throw Failure(ErrorCode::type_mismatch, fmt::format("Object {} is {}.", object, describe(item.object->spec())),
                "A buffer has a count, and a texture has an extent. Check the object's index.");
}

Failure does_not_fit(std::size_t object, const ObjectSpec& spec, const std::string& asked) {
  return {ErrorCode::invalid_argument,
          fmt::format("Object {} is {}, and the frame cannot use {}.", object, describe(spec), asked),
          "Use a part of it, or call resize on the channel before beginning the frame."};
}

}  // namespace

const Lease::Item& Slot::item(std::size_t object) const {
  const std::size_t object_count = lease->items().size();
  if (object < object_count) return lease->items()[object];
  throw Failure(ErrorCode::invalid_argument, fmt::format("It has no object {}: a slot holds {}.", object, object_count),
                "Count the objects from 0, in the order in which the channel was given them.");
}

const Lease::Item& Slot::buffer(std::size_t object) const { return of_kind(item(object), object, false); }

const Lease::Item& Slot::texture(std::size_t object) const { return of_kind(item(object), object, true); }

void Slot::set_count(std::size_t object, std::size_t count) const {
  const ObjectSpec& spec = buffer(object).object->spec();
  if (count > spec.count) throw does_not_fit(object, spec, fmt::format("{} elements", count));
  lease->use_count(object, count);
}

void Slot::set_extent(std::size_t object, Extent extent) const {
  const ObjectSpec& spec = texture(object).object->spec();
  const auto within = [](int size, int most) { return size >= 0 && size <= most; };
  const Extent whole = spec.texture.extent();
  if (!within(extent.width, whole.width) || !within(extent.height, whole.height) ||
      !within(extent.depth, whole.depth)) {
    throw does_not_fit(object, spec, describe(extent) + " texels");
  }
  lease->use_extent(object, extent);
}

const void* Slot::value_as(ElementType type) const {
  if (value_type && same_type(*value_type, type)) return value.data();
  throw Failure(ErrorCode::type_mismatch,
                fmt::format("The frame's value is {}, and was asked for as {}.",
                            value_type ? describe(*value_type) : "not set", describe(type)),
                "Call set_value with that type on each frame that is sent.");
}

}  // namespace glferry::detail
