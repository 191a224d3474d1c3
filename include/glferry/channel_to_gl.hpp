#pragma once

#include <glferry/channel_end.hpp>
#include <initializer_list>

// Each call comes in three forms: one that waits, `try_`, and `_for` with a timeout. They give no
// frame, or false, if the time ran out or the channel is closed; `closed()` tells which. A wait that
// only the waiting thread could end throws `self_wait`.
namespace glferry {

/// Writes frames on the compute device, from any thread. It needs no GL context.
class GLFERRY_API CudaSender : public ChannelEnd {
 public:
  [[nodiscard]] std::optional<OutgoingCudaFrame> begin_send(Stream stream = {}, const Site& site = Site::here()) {
    return begin<OutgoingCudaFrame>({"begin_send", std::nullopt, stream, site});
  }
  [[nodiscard]] std::optional<OutgoingCudaFrame> try_begin_send(Stream stream = {}, const Site& site = Site::here()) {
    return begin<OutgoingCudaFrame>({"try_begin_send", Timeout::zero(), stream, site});
  }
  [[nodiscard]] std::optional<OutgoingCudaFrame> begin_send_for(Timeout timeout, Stream stream = {},
                                                                const Site& site = Site::here()) {
    return begin<OutgoingCudaFrame>({"begin_send_for", timeout, stream, site});
  }

  template <class Callback>
  bool send(Stream stream, Callback&& callback, const Site& site = Site::here()) {
    return run<OutgoingCudaFrame>({"send", std::nullopt, stream, site}, callback);
  }
  template <class Callback>
  bool try_send(Stream stream, Callback&& callback, const Site& site = Site::here()) {
    return run<OutgoingCudaFrame>({"try_send", Timeout::zero(), stream, site}, callback);
  }
  template <class Callback>
  bool send_for(Timeout timeout, Stream stream, Callback&& callback, const Site& site = Site::here()) {
    return run<OutgoingCudaFrame>({"send_for", timeout, stream, site}, callback);
  }

  /// Publishes state that is updated in place: one source for each object. Buffers grow to fit.
  bool send_copy(Stream stream, Span<const CopySource> sources, const Site& site = Site::here());
  bool send_copy(Stream stream, std::initializer_list<CopySource> sources, const Site& site = Site::here()) {
    return send_copy(stream, Span<const CopySource>(sources.begin(), sources.size()), site);
  }
};

/// Reads frames with GL. It needs the GL context.
class GLFERRY_API GlReceiver : public ChannelEnd {
 public:
  [[nodiscard]] std::optional<IncomingGlFrame> receive(const Site& site = Site::here()) {
    return begin<IncomingGlFrame>({"receive", std::nullopt, {}, site});
  }
  [[nodiscard]] std::optional<IncomingGlFrame> try_receive(const Site& site = Site::here()) {
    return begin<IncomingGlFrame>({"try_receive", Timeout::zero(), {}, site});
  }
  [[nodiscard]] std::optional<IncomingGlFrame> receive_for(Timeout timeout, const Site& site = Site::here()) {
    return begin<IncomingGlFrame>({"receive_for", timeout, {}, site});
  }

  template <class Callback, detail::IfCallback<Callback> = 0>
  bool receive(Callback&& callback, const Site& site = Site::here()) {
    return run<IncomingGlFrame>({"receive", std::nullopt, {}, site}, callback);
  }
  template <class Callback, detail::IfCallback<Callback> = 0>
  bool try_receive(Callback&& callback, const Site& site = Site::here()) {
    return run<IncomingGlFrame>({"try_receive", Timeout::zero(), {}, site}, callback);
  }
  template <class Callback, detail::IfCallback<Callback> = 0>
  bool receive_for(Timeout timeout, Callback&& callback, const Site& site = Site::here()) {
    return run<IncomingGlFrame>({"receive_for", timeout, {}, site}, callback);
  }

  /// For a display loop: takes a frame if there is one, and keeps it until a later call finds a
  /// newer one. Null before the first frame. The channel needs two slots.
  const IncomingGlFrame* current(const Site& site = Site::here());

 private:
  IncomingGlFrame kept_;
};

}  // namespace glferry
