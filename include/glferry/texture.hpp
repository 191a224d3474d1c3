#pragma once

#include <cstddef>
#include <glferry/object.hpp>
#include <glferry/span.hpp>
#include <vector>

namespace glferry {

/// A GL texture that the compute device can use. It starts as zeros, clamped to the edge, and
/// filtered linearly unless its format is an integer one.
///
/// Creating, uploading and downloading need the GL context, and no scope may hold the texture.
/// Host data is one whole level in the texture's own format, packed, with row 0 first.
class GLFERRY_API Texture : public Object {
 public:
  Texture() noexcept = default;
  Texture(Context& ferry, const TextureSpec& spec, std::string_view label = {}, const Site& site = Site::here());

  /// Borrows a texture that the program owns, with all its levels. If it changes size or format or
  /// is deleted, its next use throws. Three channels appear as four and any depth as `depth32f`;
  /// a multisampled image appears resolved. That and depth with stencil can only be read.
  /// With no `label` it takes GL's.
  static Texture wrap(Context& ferry, GlName name, std::string_view label = {}, const Site& site = Site::here());
  static Texture wrap_renderbuffer(Context& ferry, GlName name, std::string_view label = {},
                                   const Site& site = Site::here());

  /// Borrows, for reading, whatever is attached to a framebuffer at each use: `attachment` is GL's
  /// `GL_COLOR_ATTACHMENTi` or `GL_DEPTH_ATTACHMENT`. It may be a layer, a level or multisampled.
  /// Use it in the GL context that has the framebuffer.
  static Texture wrap_attachment(Context& ferry, GlName framebuffer, unsigned int attachment,
                                 std::string_view label = {}, const Site& site = Site::here());
  /// The same for the window, whose size GL does not tell: `buffer` is `GL_BACK_LEFT`, `GL_FRONT_LEFT` or `GL_DEPTH`.
  static Texture wrap_window(Context& ferry, unsigned int buffer, Extent size, std::string_view label = {},
                             const Site& site = Site::here());

  /// Its `levels` is the real number, never `all_levels`.
  [[nodiscard]] TextureSpec spec(const Site& site = Site::here()) const;

  /// `source` is anything with `data()` and `size()`. It is free when the call returns.
  template <class Range>
  void upload(const Range& source, int level = 0, const Site& site = Site::here()) {
    upload_bytes(source.data(), source.size() * sizeof(*source.data()), level, site);
  }

  /// Waits for earlier work on the texture. `T` is a texel, a channel or a byte.
  template <class T>
  [[nodiscard]] std::vector<T> download(int level = 0, const Site& site = Site::here()) const {
    std::vector<T> texels(level_bytes(level, site) / sizeof(T));
    download_bytes(texels.data(), texels.size() * sizeof(T), level, site);
    return texels;
  }

  [[nodiscard]] std::size_t level_bytes(int level = 0, const Site& site = Site::here()) const;
  void upload_bytes(const void* source, std::size_t bytes, int level = 0, const Site& site = Site::here());
  void download_bytes(void* target, std::size_t bytes, int level = 0, const Site& site = Site::here()) const;
};

}  // namespace glferry
