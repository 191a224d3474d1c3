#pragma once

#include "convert/job.hpp"

namespace glferry::detail {

/// Jobs that move so few bytes a pixel that the general kernel's choices would be most of their cost.
/// Each gets a kernel from the same source, in which some choices are constants.
enum class Profile : unsigned char { general, one_channel, plain_video };

[[nodiscard]] inline Profile profile_of(const Job& job) {
  if (job.route == Route::array_to_array || job.image.shape != Shape::plane || is_packed(job.image.encoding))
    return Profile::general;
  if (job.route != Route::video_to_image) {
    return job.source_channels == 1 && (job.route == Route::array_to_image || job.image.scalars == 1)
               ? Profile::one_channel
               : Profile::general;
  }
  const bool plain = !job.maps_source && !job.exposes && job.tone_map == ToneMap::none && !job.encodes_srgb;
  return plain && job.target_type == DataType::u8 ? Profile::plain_video : Profile::general;
}

/// The same job, for a compiler to see what its profile implies.
template <Profile P, Route R>
GLFERRY_HOST_DEVICE void spell_out(Job& job) {
  job.image.shape = Shape::plane;
  job.image.encoding = Encoding::normalized;
  job.source.bgr = job.target.bgr = false;
  job.source.channels = job.target.channels = 1;
  if constexpr (P == Profile::one_channel) {
    job.source_channels = 1;
    if (R == Route::image_to_array) job.image.scalars = 1;
  } else {
    job.source_channels = 3;
    job.target_channels = job.image.scalars = 4;
    job.image.scalar_bytes = job.pixel_step = 1;
    job.target_type = DataType::u8;
    job.maps_source = job.exposes = job.encodes_srgb = job.colour_mapped = false;
    job.tone_map = ToneMap::none;
    job.maps_target = true;
  }
}

}  // namespace glferry::detail
