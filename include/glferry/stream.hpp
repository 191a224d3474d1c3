#pragma once

#include <glferry/config.hpp>
#include <type_traits>
#include <utility>

namespace glferry {

/// What computes: an NVIDIA GPU, or this machine's cores.
enum class Device : unsigned char { cuda, cpu };

struct WholeDevice {};

/// In place of a stream, orders every stream of the CUDA context: for code that picks its own.
inline constexpr WholeDevice whole_device{};

/// A CUDA stream that glferry orders but does not own; by default the legacy default stream.
/// It must outlive the scope or frame that it is given to. The CPU device ignores it.
class Stream {
 public:
  constexpr Stream() noexcept = default;
  GLFERRY_HOST_DEVICE constexpr Stream(CUstream_st* handle) noexcept : handle_(handle) {}
  constexpr Stream(WholeDevice /*tag*/) noexcept : whole_device_(true) {}

  /// From an owner or reference with `get()`, such as `cuda::stream_ref`.
  template <class Other,
            std::enable_if_t<std::is_same_v<decltype(std::declval<const Other&>().get()), CUstream_st*>, int> = 0>
  constexpr Stream(const Other& other) noexcept : handle_(other.get()) {}

  [[nodiscard]] GLFERRY_HOST_DEVICE constexpr CUstream_st* get() const noexcept { return handle_; }
  GLFERRY_HOST_DEVICE constexpr operator CUstream_st*() const noexcept { return handle_; }
  [[nodiscard]] constexpr bool is_whole_device() const noexcept { return whole_device_; }

 private:
  CUstream_st* handle_ = nullptr;
  bool whole_device_ = false;
};

/// Where `for_each` runs. Every view knows the queue of the scope or frame that it came from.
struct Queue {
  CUstream_st* stream = nullptr;
  Device device = Device::cuda;
  bool known = false;  ///< False for a span over the program's own memory.
};

}  // namespace glferry
