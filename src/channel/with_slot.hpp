#pragma once

#include "channel/channel_core.hpp"
#include "core/internals.hpp"

namespace glferry::detail {

/// Runs `action` on a frame's slot, and turns a failure into an `Error` that names the channel.
template <class Action>
decltype(auto) with_slot(const Frame& frame, const Call& call, const Action& action) {
  return with_core(frame, call, [&](ChannelCore& channel) { return action(channel.slot(Internals::slot(frame))); });
}

}  // namespace glferry::detail
