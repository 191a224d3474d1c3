#pragma once

#include <glferry/channel_to_cuda.hpp>
#include <glferry/channel_to_gl.hpp>
#include <glferry/context.hpp>
#include <string>
#include <vector>

namespace glferry {

enum class Policy : unsigned char {
  /// Nothing is lost. The sender waits when every slot is sent and not yet released.
  every_frame,
  /// The receiver gets the newest finished frame, and the rest are skipped. The sender waits only for
  /// its own GPU work, as long as there are four slots and the receiver holds at most `slots - 2`.
  latest_frame,
};

inline constexpr int max_slots = 64;

struct ChannelOptions {
  /// 0 means 3 for `every_frame` and 4 for `latest_frame`, which needs at least 3.
  int slots = 0;
  Policy policy = Policy::every_frame;
  std::string label{};  // NOLINT(readability-redundant-member-init): lets designated initialisers leave it out
};

template <class Sender, class Receiver>
struct Channel {
  Sender sender;
  Receiver receiver;
};

/// A Context and the line that named it, for calls that end in a parameter pack.
struct ContextAt {
  Context& context;
  Site site;

  ContextAt(Context& ferry, const Site& caller = Site::here()) noexcept : context(ferry), site(caller) {}
};

/// A ring of slots from the compute device to GL. Each slot holds one of each object.
/// Creating it needs the GL context.
GLFERRY_API Channel<CudaSender, GlReceiver> channel_to_gl(ContextAt ferry, const ChannelOptions& options,
                                                          const std::vector<ObjectSpec>& objects);

/// A ring of slots from GL to the compute device.
GLFERRY_API Channel<GlSender, CudaReceiver> channel_to_cuda(ContextAt ferry, const ChannelOptions& options,
                                                            const std::vector<ObjectSpec>& objects);

template <class... Specs>
Channel<CudaSender, GlReceiver> channel_to_gl(ContextAt ferry, const ChannelOptions& options, const Specs&... objects) {
  return channel_to_gl(ferry, options, std::vector<ObjectSpec>{ObjectSpec(objects)...});
}

template <class... Specs>
Channel<GlSender, CudaReceiver> channel_to_cuda(ContextAt ferry, const ChannelOptions& options,
                                                const Specs&... objects) {
  return channel_to_cuda(ferry, options, std::vector<ObjectSpec>{ObjectSpec(objects)...});
}

}  // namespace glferry
