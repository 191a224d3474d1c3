#pragma once

#include <cstddef>
#include <glferry/detail/index_report.hpp>
#include <glferry/stream.hpp>
#include <type_traits>
#include <utility>

namespace glferry {
namespace detail {

template <class Range>
using ElementOf = std::remove_pointer_t<decltype(std::declval<Range&>().data())>;

/// True when `From` becomes `To` by gaining `const` at most.
template <class From, class To>
inline constexpr bool views_as = std::is_same_v<std::conditional_t<std::is_const_v<To>, const From, From>, To>;

}  // namespace detail

/// Contiguous elements that it does not own. Pass it to kernels by value. A span from a scope or
/// frame is valid for work that is queued before that scope or frame ends.
///
/// It is a contiguous range, so `std::span` and `cuda::std::span` convert to and from it.
template <class T>
class Span {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  constexpr Span() noexcept = default;
  GLFERRY_HOST_DEVICE constexpr Span(T* data, std::size_t size, Queue queue = {},
                                     detail::IndexReport* report = nullptr) noexcept
      : data_(data), size_(size), queue_(queue), report_(report) {}

  template <class U, std::enable_if_t<std::is_same_v<const U, T> && !std::is_const_v<U>, int> = 0>
  GLFERRY_HOST_DEVICE constexpr Span(Span<U> other) noexcept
      : Span(other.data_, other.size_, other.queue_, other.report_) {}

  /// From anything with `data()` and `size()`.
  template <class Range, std::enable_if_t<detail::views_as<detail::ElementOf<Range>, T> &&
                                              !std::is_same_v<std::decay_t<Range>, Span> &&
                                              !std::is_same_v<std::decay_t<Range>, Span<value_type>>,
                                          int> = 0>
  constexpr Span(Range&& range) noexcept : data_(range.data()), size_(range.size()) {}

  /// Those spans take a temporary range only if their elements are const.
  template <class Other, std::enable_if_t<std::is_same_v<typename Other::element_type, value_type> &&
                                              !std::is_const_v<T> && Other::extent == ~std::size_t{0},
                                          int> = 0>
  GLFERRY_HOST_DEVICE constexpr operator Other() const&& noexcept {
    return Other(data_, size_);
  }

  [[nodiscard]] GLFERRY_HOST_DEVICE constexpr T* data() const noexcept { return data_; }
  [[nodiscard]] GLFERRY_HOST_DEVICE constexpr std::size_t size() const noexcept { return size_; }
  [[nodiscard]] GLFERRY_HOST_DEVICE constexpr std::size_t size_bytes() const noexcept { return size_ * sizeof(T); }
  [[nodiscard]] GLFERRY_HOST_DEVICE constexpr bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] GLFERRY_HOST_DEVICE constexpr T* begin() const noexcept { return data_; }
  [[nodiscard]] GLFERRY_HOST_DEVICE constexpr T* end() const noexcept { return data_ + size_; }
  [[nodiscard]] constexpr Queue queue() const noexcept { return queue_; }

  /// Checked in debug mode, where a bad index lands in the guard bytes and fails the scope.
  GLFERRY_HOST_DEVICE T& operator[](std::size_t index) const noexcept {
    if (report_ != nullptr && index >= size_) {
      report_->record(static_cast<long long>(index), 0, 0);
      return data_[-1];
    }
    return data_[index];
  }

 private:
  template <class>
  friend class Span;

  T* data_ = nullptr;
  std::size_t size_ = 0;
  Queue queue_;
  detail::IndexReport* report_ = nullptr;
};

template <class Range>
Span(Range&&) -> Span<detail::ElementOf<Range>>;

}  // namespace glferry
