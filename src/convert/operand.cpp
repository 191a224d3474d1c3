#include "convert/operand.hpp"

#include <fmt/format.h>

#include "channel/channel_core.hpp"
#include "core/validation.hpp"
#include "support/layout.hpp"

namespace glferry::detail {

Operand::Operand(const Place& place, bool is_texture, bool writes, const Call& call) : place_(place), call_(call) {
  if (place.frame != nullptr) {
    ChannelCore& channel = Internals::core(*place.frame);
    const Slot& slot = channel.slot(Internals::slot(*place.frame));
    context_ = &channel.context();
    object_ = slot.item(place.index).object.get();
    lease_ = slot.lease.get();
    index_ = place.index;
  } else {
    object_ = Internals::core(*place.object).get();
    context_ = Internals::context(*place.object).get();
    if (place.scope != nullptr) {
      index_ = Internals::index_in(*place.scope, *place.object, writes);
      lease_ = &Internals::lease(*place.scope);
    }
  }
  if (spec().is_texture == is_texture) return;
  throw Failure(ErrorCode::type_mismatch, fmt::format("It is {}.", detail::describe(spec())),
                "Use to_texture and to_array for textures, and to_buffer and from_buffer for buffers.");
}

std::string Operand::describe(const Place& place) {
  return place.frame != nullptr ? Internals::describe(*place.frame) : Internals::describe(*place.object);
}

Extent Operand::extent(int level) const {
  check_level_exists(level, spec().texture.levels);
  return lease_ != nullptr && level == 0 ? lease_->items()[index_].extent : spec().texture.extent(level);
}

std::size_t Operand::bytes() const {
  return (lease_ != nullptr ? lease_->items()[index_].count : spec().count) * spec().element.size;
}

Scope Operand::open(Access access) const {
  const Use use{place_.object, access, call_.site};
  return Internals::open_scope(Internals::context(*place_.object), place_.stream, {&use, 1}, nullptr, call_.site);
}

}  // namespace glferry::detail
