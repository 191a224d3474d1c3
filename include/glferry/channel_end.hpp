#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <glferry/frame.hpp>
#include <optional>
#include <tuple>
#include <vector>

namespace glferry {

/// How long a timed call may wait. Any `std::chrono::duration` converts to it.
using Timeout = std::chrono::duration<double>;

namespace detail {
template <class Callback>
using IfCallback = std::enable_if_t<!std::is_same_v<std::decay_t<Callback>, Site>, int>;
}  // namespace detail

/// What the ends of all channels have in common. An end is move-only, and serves one thread at a
/// time; `close` and `resize` may come from any. Destroying an end closes the channel.
class GLFERRY_API ChannelEnd {
 public:
  ChannelEnd() noexcept = default;
  ChannelEnd(ChannelEnd&& other) noexcept;
  ChannelEnd& operator=(ChannelEnd&& other) noexcept;
  ~ChannelEnd();

  /// False if it was default-constructed or moved from.
  explicit operator bool() const noexcept { return channel_ != nullptr; }

  /// Wakes both ends. No more can be sent; what was sent can still be received.
  void close() noexcept;

  /// For a sender: the channel is closed. For a receiver: it is closed and drained.
  [[nodiscard]] bool closed() const noexcept;

  /// Gives later frames new sizes; frames in flight keep theirs. Types and formats stay as they are.
  /// Each slot is allocated again on its next use, so for sizes that change with every frame prefer
  /// `set_count` and `set_extent`.
  void resize(const std::vector<ObjectSpec>& objects, const Site& site = Site::here());
  void resize(std::initializer_list<ObjectSpec> objects, const Site& site = Site::here()) {
    resize(std::vector<ObjectSpec>(objects), site);
  }
  void resize(const ObjectSpec& only_object, const Site& site = Site::here()) {
    resize(std::vector<ObjectSpec>{only_object}, site);
  }

  /// Grows each buffer that has fewer elements than its entry, as `send_copy` does. A texture ignores its entry.
  void reserve(Span<const std::size_t> counts, const Site& site = Site::here());

  /// `check` runs about every 50 ms while this end waits, on the waiting thread. What it throws ends the call.
  void while_waiting(std::function<void()> check, const Site& site = Site::here());

 protected:
  /// One call that wants a frame. With no timeout it waits until the channel closes.
  struct Request {
    const char* call;
    std::optional<Timeout> timeout;
    Stream stream;
    const Site& site;
  };

  template <class F>
  std::optional<F> begin(const Request& request, Span<const detail::ViewType> types = {}) {
    std::optional<F> frame(std::in_place);
    if (!acquire(*frame, request, types)) frame.reset();
    return frame;
  }

  /// A callback takes the frame, one view for each object, or the frame and then those views.
  template <class F, class Callback>
  bool run(const Request& request, Callback& callback) {
    using Parameters = typename detail::ParametersOf<Callback&>::type;
    return run_with<F>(
        request, callback,
        static_cast<std::conditional_t<std::is_void_v<Parameters>, std::tuple<F>, Parameters>*>(nullptr));
  }

 private:
  friend struct detail::Internals;

  /// Lets the callback forms make views of any frame on the compute side.
  template <class F>
  struct Viewable : F {
    using F::finish;
    using F::typed_view;
  };

  bool acquire(Frame& frame, const Request& request, Span<const detail::ViewType> types);

  template <class F, class Callback, class First, class... Rest>
  bool run_with(const Request& request, Callback& callback, std::tuple<First, Rest...>* /*parameters*/) {
    if constexpr (std::is_base_of_v<Frame, First>) {
      return run_views<F, Rest...>(request, callback, std::index_sequence_for<Rest...>{});
    } else {
      auto without_frame = [&callback](F& /*frame*/, const First& first, const Rest&... rest) {
        callback(first, rest...);
      };
      return run_views<F, First, Rest...>(request, without_frame, std::index_sequence_for<First, Rest...>{});
    }
  }

  template <class F, class... Views, class Callback, std::size_t... I>
  bool run_views(const Request& request, Callback& callback, std::index_sequence<I...> /*objects*/) {
    static_assert(sizeof...(Views) == 0 || std::is_same_v<F, OutgoingCudaFrame> || std::is_same_v<F, IncomingCudaFrame>,
                  "on the GL side a callback takes the frame alone");
    static_assert(std::is_base_of_v<OutgoingFrame, F> || !(detail::ViewTraits<Views>::writes || ...),
                  "a receiver gets views of const elements");
    const std::array<detail::ViewType, sizeof...(Views)> types{detail::ViewTraits<Views>::type()...};
    auto frame = begin<Viewable<F>>(request, types);
    if (!frame) return false;
    callback(static_cast<F&>(*frame), frame->template typed_view<Views>(I, request.site)...);
    if (*frame) frame->finish(request.call, request.site);
    return true;
  }

  std::shared_ptr<detail::ChannelCore> channel_;
  bool sends_ = false;
  std::string label_;  // Stays behind in a move, so that the error can name the channel.
};

}  // namespace glferry
