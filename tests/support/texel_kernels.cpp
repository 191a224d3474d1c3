#include <glferry/for_each.hpp>

#include "kernels.hpp"

namespace glferry::test {
namespace {

/// It stores through a writable view, and loads or samples through one for reading.
template <class Texel, Shape S>
struct Job {
  ImageView<Texel, S> image;
  TexelJob job;
  std::byte* data;

  GLFERRY_HOST_DEVICE void operator()(std::size_t index) const {
    const int position = static_cast<int>(index);
    const int x = position % image.width();
    const int y = position / image.width() % image.height();
    const int z = position / image.width() / image.height();
    auto* const texels = reinterpret_cast<std::remove_const_t<Texel>*>(data);
    auto* const points = reinterpret_cast<Float4*>(data);
    if constexpr (!std::is_const_v<Texel>) {
      image.store(x, y, z, texels[index]);
    } else if (job == TexelJob::load) {
      texels[index] = image.load(x, y, z);
    } else if constexpr (S == Shape::plane) {
      points[index] = image.sample(points[index].x, points[index].y);
    } else {
      points[index] = image.sample(points[index].x, points[index].y, points[index].z);
    }
  }
};

struct Request {
  const Scope& scope;
  const Texture& texture;
  int level;
  TexelJob job;
  Span<std::byte> data;
};

template <class Texel, Shape S>
void run(const Request& request) {
  const auto image = request.scope.view<ImageView<Texel, S>>(request.texture).level(request.level);
  const std::size_t count =
      request.job == TexelJob::sample ? request.data.size() / sizeof(Float4) : image.extent().count();
  for_each(image.queue(), count, Job<Texel, S>{image, request.job, request.data.data()});
}

template <class Texel>
void run_for_shape(const Request& request) {
  switch (request.texture.spec().shape) {
    case Shape::plane: run<Texel, Shape::plane>(request); break;
    case Shape::array: run<Texel, Shape::array>(request); break;
    case Shape::volume: run<Texel, Shape::volume>(request); break;
    case Shape::cube: run<Texel, Shape::cube>(request); break;
  }
}

template <class Texel>
void run_for_job(const Request& request) {
  request.job == TexelJob::store ? run_for_shape<Texel>(request) : run_for_shape<const Texel>(request);
}

template <class T>
void run_for_channels(const Request& request, int channels) {
  if (channels == 1) run_for_job<T>(request);
  if (channels == 2) run_for_job<Vec2<T>>(request);
  if (channels == 4) run_for_job<Vec4<T>>(request);
}

}  // namespace

void run_on_texture(const Scope& scope, const Texture& texture, int level, TexelJob job, Span<std::byte> data) {
  const Request request{scope, texture, level, job, data};
  const FormatInfo& info = format_info(texture.spec().format);
  switch (info.scalar) {
    case Scalar::u8: run_for_channels<std::uint8_t>(request, info.scalars); break;
    case Scalar::i8: run_for_channels<std::int8_t>(request, info.scalars); break;
    case Scalar::u16: run_for_channels<std::uint16_t>(request, info.scalars); break;
    case Scalar::i16: run_for_channels<std::int16_t>(request, info.scalars); break;
    case Scalar::u32: run_for_channels<std::uint32_t>(request, info.scalars); break;
    case Scalar::i32: run_for_channels<std::int32_t>(request, info.scalars); break;
    case Scalar::f16: run_for_channels<Half>(request, info.scalars); break;
    case Scalar::f32: run_for_channels<float>(request, info.scalars); break;
  }
}

}  // namespace glferry::test
