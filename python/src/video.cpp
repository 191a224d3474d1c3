#include <fmt/format.h>

#include "convert.hpp"

namespace glferry::python {
namespace {

/// The library takes a plane's size on trust, so it is checked against the array here.
void check_plane(const Call& call, const ArrayView& plane, const VideoFrame& video, std::int64_t rows,
                 std::int64_t samples) {
  const DataType type = video.format == VideoFormat::p010 ? DataType::u16 : DataType::u8;
  if (plane.type != type)
    call.refuse(ErrorCode::type_mismatch, fmt::format("A plane holds {}.", name_of(plane.type)),
                fmt::format("Give {} for {}.", name_of(type), name_of(video.format)));
  const bool fits = sizes_of(plane.shape) == Sizes{rows, samples} && rows > 0 && samples > 0 && rows <= INT32_MAX &&
                    samples <= INT32_MAX;
  if (!fits) {
    call.refuse_value(fmt::format("A plane has the shape {}.", describe(sizes_of(plane.shape))),
                      "Give Y as H x W, and U and V at half that, rounded up. One array of all planes is 3H/2 x W, "
                      "with H and W even.");
  }
  const std::int64_t size = element_bytes(type);
  const bool packed_rows = plane.strides.size() == 0 || ((samples == 1 || plane.strides[1] == size) &&
                                                         (rows == 1 || plane.strides[0] >= samples * size));
  if (!packed_rows || plane.memory != video.memory)
    call.refuse_value("A plane's rows are not packed and in order, or the planes are on different devices.",
                      "Make them contiguous, on one device.");
}

VideoFrame::Plane plane_of(const ArrayView& array) {
  return {array.data, array.strides.size() == 2 && array.shape[0] > 1 ? array.strides[0] : 0};
}

}  // namespace

VideoFrame borrow_video(const Call& call, Operation& operation, nb::handle planes, Options& options) {
  VideoFrame video;
  options.take("format", video.format).take("matrix", video.matrix).take("video_range", video.range);
  const bool apart = nb::isinstance<nb::tuple>(planes) || nb::isinstance<nb::list>(planes);
  const nb::tuple arrays = apart ? nb::tuple(planes) : nb::tuple(nb::make_tuple(planes));
  const std::size_t count = video.format == VideoFormat::i420 ? 3 : 2;
  if (apart && arrays.size() != count)
    call.refuse_value(fmt::format("There are {} planes.", arrays.size()),
                      fmt::format("Give {} for {}.", count, name_of(video.format)));

  const ArrayView first = operation.borrow("planes", arrays[0], false);
  const std::int64_t width = first.shape[1];
  const std::int64_t height = apart ? first.shape[0] : first.shape[0] / 3 * 2;
  video.memory = first.memory;
  check_plane(call, first, video, apart ? height : height / 2 * 3, apart ? width : width / 2 * 2);
  video.width = static_cast<int>(width);
  video.height = static_cast<int>(height);
  video.planes[0] = plane_of(first);
  if (!apart && count == 3 && video.planes[0].pitch > width)
    call.refuse_value("One array of I420 has gaps between its rows.", "Make it contiguous, or give each plane.");
  for (std::size_t index = 1; index < arrays.size(); ++index) {
    const ArrayView chroma = operation.borrow("planes", arrays[index], false);
    check_plane(call, chroma, video, (height + 1) / 2, (width + 1) / 2 * (count == 2 ? 2 : 1));
    video.planes.at(index) = plane_of(chroma);
    // A pitch of 0 would follow Y's.
    if (video.planes.at(index).pitch == 0) video.planes.at(index).pitch = chroma.shape[1] * element_bytes(chroma.type);
  }
  return video;
}

}  // namespace glferry::python
