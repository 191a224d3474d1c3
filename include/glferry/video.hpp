#pragma once

#include <array>
#include <glferry/array_view.hpp>

namespace glferry {

/// All have one chroma sample for 2 x 2 pixels.
enum class VideoFormat : unsigned char {
  nv12,  ///< 8 bits: Y, and then U and V interleaved.
  i420,  ///< 8 bits: Y, U and V.
  p010,  ///< As NV12, with 10 bits at the top of 16.
};

enum class VideoMatrix : unsigned char { bt601, bt709, bt2020 };

enum class VideoRange : unsigned char { limited, full };

/// A decoded picture that it does not own. Its row 0 is the picture's top.
struct VideoFrame {
  struct Plane {
    const void* data = nullptr;  ///< If it is null, the plane follows the one before.
    std::int64_t pitch = 0;      ///< Bytes from row to row. If it is 0, Y is packed, and chroma follows Y's.
  };

  VideoFormat format = VideoFormat::nv12;
  int width = 0;
  int height = 0;
  Memory memory = Memory::device;
  std::array<Plane, 3> planes{};
  VideoMatrix matrix = VideoMatrix::bt709;
  VideoRange range = VideoRange::limited;
};

}  // namespace glferry
