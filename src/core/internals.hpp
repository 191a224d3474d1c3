#pragma once

#include <glferry/channel.hpp>

#include "core/context_core.hpp"

namespace glferry::detail {

/// The library's way into the public handles.
struct Internals {
  /// Throws if it was moved from.
  static const std::shared_ptr<ContextCore>& core(const Context& context);
  static const std::shared_ptr<ObjectCore>& core(const Object& object);
  static const std::shared_ptr<ContextCore>& context(const Object& object) noexcept { return object.context_; }
  /// Throws unless the object is of this context.
  static const std::shared_ptr<ObjectCore>& core_in(const ContextCore& context, const Object& object);

  static const char* describe(const Context& /*context*/) noexcept { return "the Context"; }
  static std::string describe(const Object& object);
  static void bind(Object& object, std::shared_ptr<ContextCore> context, std::shared_ptr<ObjectCore> core);
  static const ObjectCore* peek(const Object& object) noexcept { return object.core_.get(); }

  /// `types` is null, or has one entry for each use.
  static Scope open_scope(const std::shared_ptr<ContextCore>& context, Stream stream, Span<const Use> uses,
                          const ViewType* types, const Site& site);
  static void close(Scope& scope, const Call& call) { scope.close(call.name, call.site); }
  static Lease& lease(const Scope& scope);
  /// Throws unless the scope holds the object, for writing if that is asked.
  static std::size_t index_in(const Scope& scope, const Object& object, bool writes);

  static void bind(ChannelEnd& end, std::shared_ptr<ChannelCore> channel, bool sends, const std::string& label);
  static void bind(Frame& frame, std::shared_ptr<ChannelCore> channel, int slot, bool outgoing);
  static ChannelCore& core(const ChannelEnd& end);
  static ChannelCore& core(const Frame& frame);
  static std::string describe(const ChannelEnd& end);
  static std::string describe(const Frame& frame);
  static int slot(const Frame& frame) noexcept { return frame.slot_; }
};

/// Runs `action` on a handle's core, and turns a failure into an `Error` that names the handle.
template <class Handle, class Action>
decltype(auto) with_core(const Handle& handle, const Call& call, const Action& action) {
  return reporting(
      call, [&handle] { return Internals::describe(handle); },
      [&]() -> decltype(auto) { return action(Internals::core(handle)); });
}

}  // namespace glferry::detail
