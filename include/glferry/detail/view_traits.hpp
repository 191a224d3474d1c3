#pragma once

#include <cstddef>
#include <functional>
#include <glferry/image_view.hpp>
#include <glferry/span.hpp>
#include <tuple>

namespace glferry::detail {

/// Connects a typed view to the untyped core.
template <class View>
struct ViewTraits {
  static_assert(sizeof(std::conditional_t<std::is_void_v<View>, char, View>) == 0,
                "spell out the callback's parameters: Span<T> for a buffer, ImageView<Texel, Shape> for a texture");
};

template <class T>
struct ViewTraits<Span<T>> {
  static constexpr bool is_texture = false;
  static constexpr bool writes = !std::is_const_v<T>;
  static ViewType type() { return {is_texture, writes, ElementType::of<T>()}; }
  static Span<T> make(const RawView& raw) {
    return {static_cast<T*>(raw.data), raw.bytes / sizeof(T), raw.queue, raw.report};
  }
};

template <class Texel, Shape S>
struct ViewTraits<ImageView<Texel, S>> {
  static constexpr bool is_texture = true;
  static constexpr bool writes = !std::is_const_v<Texel>;
  static ViewType type() {
    using Traits = TexelTraits<std::remove_const_t<Texel>>;
    return {is_texture, writes, ElementType::of<Texel>(), Traits::scalar, Traits::count, S};
  }
  static ImageView<Texel, S> make(const RawView& raw) { return ImageView<Texel, S>(raw); }
};

template <class Result, class... Parameters>
std::tuple<std::decay_t<Parameters>...>* parameters_of(const std::function<Result(Parameters...)>&);

/// A callback's parameters as a tuple, or void if it is generic.
template <class Callback, class = void>
struct ParametersOf {
  using type = void;
};

template <class Callback>
struct ParametersOf<Callback, std::void_t<decltype(std::function{std::declval<Callback>()})>> {
  using type = std::remove_pointer_t<decltype(parameters_of(decltype(std::function{std::declval<Callback>()}){}))>;
};

}  // namespace glferry::detail
