#include <glferry/compute.hpp>

#include "channel/channel_core.hpp"
#include "convert/operand.hpp"

namespace glferry {

using namespace detail;

namespace {

struct Owner {
  std::shared_ptr<ContextCore> context;  // Declared first: it must outlive the object.
  std::shared_ptr<ObjectCore> object;
};

UntypedView view_of(const std::shared_ptr<ContextCore>& context, const Lease& lease, std::size_t index) {
  const std::shared_ptr<ObjectCore>& object = lease.items()[index].object;
  const RawView raw = lease.view(index);
  UntypedView view{.data = raw.data, .is_debugged = raw.report != nullptr};
  if (object->spec().is_texture) {
    view.surface_object = raw.levels->surface;
    view.texture_object = raw.levels->texture;
  } else if (object->storage().backend().kind() != Transport::registered) {
    view.owner = std::make_shared<Owner>(Owner{context, object});
  }
  return view;
}

}  // namespace

UntypedView untyped_view(const Place& held, const Site& site) {
  return reporting(
      {"untyped_view", site}, [&held] { return Operand::describe(held); },
      [&] {
        if (held.scope != nullptr) {
          const std::size_t index = Internals::index_in(*held.scope, *held.object, false);
          return view_of(Internals::context(*held.object), Internals::lease(*held.scope), index);
        }
        if (held.frame == nullptr)
          throw Failure(ErrorCode::invalid_argument, "GL holds it.", "Name the scope or frame that holds it.");
        ChannelCore& channel = Internals::core(*held.frame);
        const Slot& slot = channel.slot(Internals::slot(*held.frame));
        std::ignore = slot.item(held.index);  // Checks the index.
        return view_of(channel.shared_context(), *slot.lease, held.index);
      });
}

}  // namespace glferry
