#pragma once

#include <functional>
#include <glferry/channel_end.hpp>
#include <initializer_list>

// The calls come in the same three forms as those of channel_to_gl.hpp.
namespace glferry {

/// Writes frames with GL. It needs the GL context.
class GLFERRY_API GlSender : public ChannelEnd {
 public:
  [[nodiscard]] std::optional<OutgoingGlFrame> begin_send(const Site& site = Site::here()) {
    return begin<OutgoingGlFrame>({"begin_send", std::nullopt, {}, site});
  }
  [[nodiscard]] std::optional<OutgoingGlFrame> try_begin_send(const Site& site = Site::here()) {
    return begin<OutgoingGlFrame>({"try_begin_send", Timeout::zero(), {}, site});
  }
  [[nodiscard]] std::optional<OutgoingGlFrame> begin_send_for(Timeout timeout, const Site& site = Site::here()) {
    return begin<OutgoingGlFrame>({"begin_send_for", timeout, {}, site});
  }

  template <class Callback>
  bool send(Callback&& callback, const Site& site = Site::here()) {
    return run<OutgoingGlFrame>({"send", std::nullopt, {}, site}, callback);
  }
  template <class Callback>
  bool try_send(Callback&& callback, const Site& site = Site::here()) {
    return run<OutgoingGlFrame>({"try_send", Timeout::zero(), {}, site}, callback);
  }
  template <class Callback>
  bool send_for(Timeout timeout, Callback&& callback, const Site& site = Site::here()) {
    return run<OutgoingGlFrame>({"send_for", timeout, {}, site}, callback);
  }

  using Source = std::reference_wrapper<const Object>;

  /// Publishes objects that GL updates in place: one for each of the slot's. Buffers grow to fit, and textures take
  /// their source's size and levels.
  bool send_copy(Span<const Source> sources, const Site& site = Site::here());
  bool send_copy(std::initializer_list<Source> sources, const Site& site = Site::here()) {
    return send_copy(Span<const Source>(sources.begin(), sources.size()), site);
  }
};

/// Reads frames on the compute device, from any thread. It needs no GL context.
class GLFERRY_API CudaReceiver : public ChannelEnd {
 public:
  [[nodiscard]] std::optional<IncomingCudaFrame> receive(Stream stream = {}, const Site& site = Site::here()) {
    return begin<IncomingCudaFrame>({"receive", std::nullopt, stream, site});
  }
  [[nodiscard]] std::optional<IncomingCudaFrame> try_receive(Stream stream = {}, const Site& site = Site::here()) {
    return begin<IncomingCudaFrame>({"try_receive", Timeout::zero(), stream, site});
  }
  [[nodiscard]] std::optional<IncomingCudaFrame> receive_for(Timeout timeout, Stream stream = {},
                                                             const Site& site = Site::here()) {
    return begin<IncomingCudaFrame>({"receive_for", timeout, stream, site});
  }

  template <class Callback, detail::IfCallback<Callback> = 0>
  bool receive(Stream stream, Callback&& callback, const Site& site = Site::here()) {
    return run<IncomingCudaFrame>({"receive", std::nullopt, stream, site}, callback);
  }
  template <class Callback, detail::IfCallback<Callback> = 0>
  bool try_receive(Stream stream, Callback&& callback, const Site& site = Site::here()) {
    return run<IncomingCudaFrame>({"try_receive", Timeout::zero(), stream, site}, callback);
  }
  template <class Callback, detail::IfCallback<Callback> = 0>
  bool receive_for(Timeout timeout, Stream stream, Callback&& callback, const Site& site = Site::here()) {
    return run<IncomingCudaFrame>({"receive_for", timeout, stream, site}, callback);
  }
};

}  // namespace glferry
