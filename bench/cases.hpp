#pragma once

#include <optional>

#include "measure.hpp"

namespace glferry::bench {

inline constexpr std::size_t words_per_mebibyte = std::size_t{1} << 18U;

/// `objects` buffers a frame, of `words` each.
struct Buffers {
  std::size_t objects;
  std::size_t words;
};

[[nodiscard]] Row stream_buffers(Buffers load, int slots);
[[nodiscard]] Row scope_buffers(Buffers load);
[[nodiscard]] Row wrapped_buffer(std::size_t words);
[[nodiscard]] Row create_buffers();

[[nodiscard]] Row stream_image();
[[nodiscard]] Row stream_image_against_pixel_buffer();

[[nodiscard]] Row free_running();

// Nothing if there is no display.
[[nodiscard]] std::optional<Row> viewer_open();
[[nodiscard]] std::optional<Row> viewer_points();

[[nodiscard]] Row array_to_texture();
[[nodiscard]] Row texture_to_array();

[[nodiscard]] Row staged_buffer();
/// Nothing if EGL has no software device.
[[nodiscard]] std::optional<Row> staged_mesa();

}  // namespace glferry::bench
