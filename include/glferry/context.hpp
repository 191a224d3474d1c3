#pragma once

#include <array>
#include <glferry/scope.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace glferry {

enum class DeviceChoice : unsigned char {
  cuda,  ///< An error if there is none, so that kernels never get a host pointer.
  cpu,
  any,  ///< CUDA if it is there, and the CPU otherwise.
};

struct ContextOptions {
  DeviceChoice device = DeviceChoice::cuda;
  /// Forces a transport, or fails. If it is unset, `GLFERRY_TRANSPORT` is read.
  std::optional<Transport> transport = std::nullopt;
  /// Checks every scope and frame, slowly. `GLFERRY_DEBUG=1` turns it on too.
  bool debug = false;
  /// The CUDA context to work in, in place of this thread's current one.
  CUctx_st* cuda_context = nullptr;
};

/// The calling thread's CUDA context, or null. It never starts CUDA.
GLFERRY_API CUctx_st* current_cuda_context() noexcept;

using GlFunction = void (*)();

/// An entry point of the current GL context, for a loader such as glad. Null if no context is current.
GLFERRY_API GlFunction gl_function(const char* name) noexcept;

namespace detail {

/// The view that a callback's parameter gets. Only a buffer's can be left to `auto`.
template <class UseType, class Parameter>
struct ViewFor;

template <class Owner, Access A, class Parameter>
struct ViewFor<UseOf<Owner, A>, Parameter> {
  static_assert(A != Access::read || !ViewTraits<Parameter>::writes, "read() gives a view of const elements");
  using type = Parameter;
};

template <class T, Access A, class Parameter>
struct ViewFor<UseOf<Buffer<T>, A>, Parameter> {
  using Element =
      std::conditional_t<std::is_same_v<Parameter, Span<std::byte>> || std::is_same_v<Parameter, Span<const std::byte>>,
                         std::byte, T>;
  using type = Span<std::conditional_t<A == Access::read, const Element, Element>>;
};

template <std::size_t I, class Parameters>
struct ParameterAt {
  static_assert(I < std::tuple_size_v<Parameters>, "the callback takes one view for each object");
  using type = std::tuple_element_t<I, Parameters>;
};

template <std::size_t I>
struct ParameterAt<I, void> {
  using type = void;
};

template <class... Uses>
using IfUses = std::enable_if_t<(std::is_base_of_v<Use, Uses> && ...), int>;

}  // namespace detail

/// Joins a GL context to a compute device. It is move-only.
///
/// It uses the CUDA context that is current when it is made. If none is, it uses the primary context
/// of the GPU that runs GL. Calls that touch GL need that GL context, or one that shares its objects,
/// current on the calling thread. Destroying a Context closes its channels; objects may outlive it.
class GLFERRY_API Context {
 public:
  /// Adopts the current GL context: GLX or EGL, core or compatibility.
  explicit Context(const ContextOptions& options = {}, const Site& site = Site::here());

  /// Makes a GL context with no window, on the compute device if it can, and makes it current.
  static Context headless(const ContextOptions& options = {}, const Site& site = Site::here());

  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  [[nodiscard]] Device device(const Site& site = Site::here()) const;
  [[nodiscard]] std::string device_name(const Site& site = Site::here()) const;
  [[nodiscard]] std::string gl_renderer(const Site& site = Site::here()) const;

  /// The number for `cudaSetDevice`; -1 on the CPU device.
  [[nodiscard]] int cuda_device(const Site& site = Site::here()) const;
  /// The handle for `cuCtxSetCurrent`; null on the CPU device.
  [[nodiscard]] CUctx_st* cuda_context(const Site& site = Site::here()) const;

  /// The transport of new objects.
  [[nodiscard]] Transport transport(const Site& site = Site::here()) const;
  /// Each faster transport, and why it was not chosen.
  [[nodiscard]] std::vector<PassedOver> passed_over(const Site& site = Site::here()) const;

  /// For `for_each` over the program's own memory.
  [[nodiscard]] Queue queue(Stream stream = {}, const Site& site = Site::here()) const {
    return {stream.get(), device(site), true};
  }

  /// Makes a headless Context's GL context current again, after another took its place.
  void make_current(const Site& site = Site::here());
  /// Takes it off this thread, for another thread to make current or for a GLX context to take its place.
  void release_current(const Site& site = Site::here());

  /// Waits until the GPU is done with destroyed objects, and returns their memory to the driver.
  /// Later calls do this by themselves, without waiting.
  void release_memory(const Site& site = Site::here());

  /// `with_cuda(stream, uses..., callback)` lends objects to the compute device while the callback
  /// runs. The callback gets one view for each use, and queues its work on `stream`. That work runs
  /// after GL's earlier commands and before its later ones. An exception ends the scope and passes on.
  template <class Owner, Access A, class... Rest>
  void with_cuda(Stream stream, const UseOf<Owner, A>& first, Rest&&... rest) {
    run_scope(stream, std::forward_as_tuple(first, rest...), std::make_index_sequence<sizeof...(Rest)>{});
  }

  template <class Owner, Access A, class... Rest>
  void with_cuda(const UseOf<Owner, A>& first, Rest&&... rest) {
    with_cuda(Stream{}, first, rest...);
  }

  /// Over a list built at run time. The callback gets the `Scope&`.
  template <class Callback>
  void with_cuda(Stream stream, Span<const Use> uses, Callback&& callback, const Site& site = Site::here()) {
    Scope scope = open(stream, uses, nullptr, "with_cuda", site);
    callback(scope);
    if (scope) scope.close("with_cuda", site);
  }

  /// The same as a guard, for frames that begin and end in different functions.
  template <class... Uses, detail::IfUses<Uses...> = 0>
  [[nodiscard]] Scope begin_cuda(Stream stream, const Use& first, const Uses&... rest) {
    const std::array<Use, 1 + sizeof...(Uses)> uses{first, rest...};
    return begin_cuda(stream, uses, first.site);
  }

  template <class... Uses, detail::IfUses<Uses...> = 0>
  [[nodiscard]] Scope begin_cuda(const Use& first, const Uses&... rest) {
    return begin_cuda(Stream{}, first, rest...);
  }

  [[nodiscard]] Scope begin_cuda(Stream stream, Span<const Use> uses, const Site& site = Site::here()) {
    return open(stream, uses, nullptr, "begin_cuda", site);
  }

 private:
  friend struct detail::Internals;

  explicit Context(std::shared_ptr<detail::ContextCore> core) noexcept;

  /// `types` is null, or has one entry for each use.
  Scope open(Stream stream, Span<const Use> uses, const detail::ViewType* types, const char* call, const Site& site);

  template <class Arguments, std::size_t... I>
  void run_scope(Stream stream, const Arguments& arguments, std::index_sequence<I...> /*uses*/) {
    auto& callback = std::get<sizeof...(I)>(arguments);
    using Parameters = typename detail::ParametersOf<decltype(callback)>::type;
    using Views = std::tuple<detail::ViewTraits<typename detail::ViewFor<
        std::decay_t<std::tuple_element_t<I, Arguments>>, typename detail::ParameterAt<I, Parameters>::type>::type>...>;
    const std::array<Use, sizeof...(I)> uses{std::get<I>(arguments)...};
    const std::array<detail::ViewType, sizeof...(I)> types{std::tuple_element_t<I, Views>::type()...};
    Scope scope = open(stream, uses, types.data(), "with_cuda", uses[0].site);
    callback(std::tuple_element_t<I, Views>::make(scope.raw_view(I))...);
    scope.close("with_cuda", uses[0].site);
  }

  std::shared_ptr<detail::ContextCore> core_;
};

}  // namespace glferry
