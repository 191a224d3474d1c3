#pragma once

#include <glferry/detail/sampling.hpp>
#include <glferry/site.hpp>

namespace glferry {
namespace detail {

GLFERRY_API void check_level(int level, int level_count, const Site& site);

}  // namespace detail

/// One mip level of a texture, for the compute device. Pass it to kernels by value. It is valid for
/// work that is queued before its scope or frame ends. Row 0 is GL's row 0, where `v` is 0.
///
/// `Texel` is the stored type, such as `uchar4` for `rgba8`; a `const` one cannot store.
template <class Texel, Shape S = Shape::plane>
class ImageView {
 public:
  using value_type = std::remove_const_t<Texel>;

  explicit ImageView(const detail::RawView& raw) noexcept
      : level_(raw.levels[0]),
        levels_(raw.levels),
        level_count_(raw.level_count),
        extent_(raw.extent),
        encoding_(raw.encoding),
        queue_(raw.queue),
        report_(raw.report) {}

  template <class Other, std::enable_if_t<std::is_same_v<const Other, Texel> && !std::is_const_v<Other>, int> = 0>
  GLFERRY_HOST_DEVICE ImageView(const ImageView<Other, S>& other) noexcept : ImageView(other.level_, other) {}

  [[nodiscard]] GLFERRY_HOST_DEVICE int width() const noexcept { return extent_.width; }
  [[nodiscard]] GLFERRY_HOST_DEVICE int height() const noexcept { return extent_.height; }
  [[nodiscard]] GLFERRY_HOST_DEVICE int depth() const noexcept { return extent_.depth; }
  [[nodiscard]] GLFERRY_HOST_DEVICE Extent extent() const noexcept { return extent_; }
  [[nodiscard]] Queue queue() const noexcept { return queue_; }

  /// Outside the extent it gives zeros, and fails the scope in debug mode.
  /// `z` is the slice, the layer, or the face in GL's order: +X, -X, +Y, -Y, +Z, -Z.
  [[nodiscard]] GLFERRY_HOST_DEVICE value_type load(int x, int y, int z = 0) const {
    return contains(x, y, z) ? detail::load_texel<value_type, S>(level_, x, y, z) : value_type{};
  }

  /// Outside the extent it does nothing, and fails the scope in debug mode.
  GLFERRY_HOST_DEVICE void store(int x, int y, int z, const value_type& texel) const {
    static_assert(!std::is_const_v<Texel>, "this view is for reading");
    if (contains(x, y, z)) detail::store_texel<value_type, S>(level_, x, y, z, texel);
  }

  GLFERRY_HOST_DEVICE void store(int x, int y, const value_type& texel) const {
    static_assert(S == Shape::plane, "give the slice, layer or face too");
    store(x, y, 0, texel);
  }

  /// As GLSL's `texture`: coordinates from 0 to 1 over the whole level, decoded, filtered linearly
  /// and clamped to the edge. Integer formats give the nearest texel. It need not see stores of
  /// the same kernel.
  [[nodiscard]] GLFERRY_HOST_DEVICE Float4 sample(float u, float v) const {
    static_assert(S == Shape::plane, "give a third coordinate");
    return detail::sample<value_type, S>(level_, encoding_, u, v, 0);
  }

  /// `w` is a coordinate in a volume and a layer's number in an array. A cube takes a direction.
  [[nodiscard]] GLFERRY_HOST_DEVICE Float4 sample(float u, float v, float w) const {
    static_assert(S != Shape::plane, "a plane has two coordinates");
    return detail::sample<value_type, S>(level_, encoding_, u, v, w);
  }

  [[nodiscard]] int level_count() const noexcept { return level_count_; }

  /// The view of another mip level. Call it on the host, while the scope or frame is open.
  [[nodiscard]] ImageView level(int index, const Site& site = Site::here()) const {
    detail::check_level(index, level_count_, site);
    ImageView view(levels_[index], *this);
    view.extent_ = levels_[index].extent;
    return view;
  }

  /// CUDA's handles, for existing kernels; null on the CPU device. The texture object samples as
  /// `sample` does, and level 0's covers all levels. Packed formats appear as 32-bit integers.
  [[nodiscard]] GLFERRY_HOST_DEVICE unsigned long long surface_object() const noexcept { return level_.surface; }
  [[nodiscard]] GLFERRY_HOST_DEVICE unsigned long long texture_object() const noexcept { return level_.texture; }
  [[nodiscard]] cudaArray* array() const noexcept { return level_.array; }

 private:
  template <class, Shape>
  friend class ImageView;

  template <class Other>
  GLFERRY_HOST_DEVICE ImageView(const detail::ImageLevel& level, const ImageView<Other, S>& rest) noexcept
      : level_(level),
        levels_(rest.levels_),
        level_count_(rest.level_count_),
        extent_(rest.extent_),
        encoding_(rest.encoding_),
        queue_(rest.queue_),
        report_(rest.report_) {}

  [[nodiscard]] GLFERRY_HOST_DEVICE bool contains(int x, int y, int z) const {
    const auto below = [](int index, int size) { return static_cast<unsigned>(index) < static_cast<unsigned>(size); };
    if (below(x, extent_.width) && below(y, extent_.height) && below(z, extent_.depth)) return true;
    if (report_ != nullptr) report_->record(x, y, z);
    return false;
  }

  detail::ImageLevel level_;
  const detail::ImageLevel* levels_;
  int level_count_;
  Extent extent_;
  Encoding encoding_;
  Queue queue_;
  detail::IndexReport* report_;
};

}  // namespace glferry
