#pragma once

#include "convert/job.hpp"

// Turns types and options into a job's flags and constants. Each function throws a `Failure`.
namespace glferry::detail {

/// A job with no addresses yet.
struct Recipe {
  Job job;
  Constants<double> numbers;
  ValueRange source_range;
  /// Floats serve unless they could be wrong by more than a unit of the target.
  bool needs_doubles = false;
};

[[nodiscard]] Recipe array_to_texture_recipe(DataType type, int channels, Format format, const ToTexture& options);
[[nodiscard]] Recipe video_to_texture_recipe(const VideoFrame& video, Format format, const ToTexture& options);
[[nodiscard]] Recipe texture_to_array_recipe(Format format, DataType type, int channels, const ToArray& options);
/// Values are not scaled.
[[nodiscard]] Recipe plain_recipe(DataType source, DataType target);

template <class Value>
[[nodiscard]] Numbers<Value> numbers_of(const Recipe& recipe);

}  // namespace glferry::detail
