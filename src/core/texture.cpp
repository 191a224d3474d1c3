#include <glferry/texture.hpp>

#include "core/gl_use.hpp"
#include "core/validation.hpp"
#include "platform/gl_storage.hpp"

namespace glferry {

using detail::Call;
using detail::EngineKind;

namespace {

void check_host_level(const TextureSpec& spec, int level, const void* host, std::size_t bytes) {
  detail::check_level_exists(level, spec.levels);
  detail::check_not_null(host, bytes);
  if (const std::size_t needed = detail::level_bytes(spec, level); bytes != needed) {
    throw detail::Failure(
        ErrorCode::invalid_argument,
        fmt::format("Level {} is {} texels of {}, or {} bytes, and the host data has {}.", level,
                    detail::describe(spec.extent(level)), format_info(spec.format).name, needed, bytes),
        "Give one whole level, packed, in the texture's own format.");
  }
}

/// Runs `use` on a texture with the object's contents, and keeps what it writes.
template <class Use>
void with_gl_texture(detail::Gl& gl, detail::ObjectCore& object, Access access, const Use& use) {
  const TextureSpec& spec = object.spec().texture;
  if (object.is_copied() || object.gl_image().target != GL_RENDERBUFFER) {
    if (access != Access::overwrite) object.update_copy();
    use(object.storage().gl_name());
    if (access != Access::read) object.update_original();
    return;
  }
  detail::GlImageCopier copier(gl);
  const detail::GlObject texture = detail::create_object(gl, spec);
  if (access != Access::overwrite) copier.copy(object.gl_image(), detail::image_of(texture.get(), spec), spec);
  use(texture.get());
  if (access != Access::read) copier.copy(detail::image_of(texture.get(), spec), object.gl_image(), spec);
}

Texture wrap_image(Context& ferry, EngineKind kind, GlName name, std::string_view label, const Site& site) {
  return make_wrapped<Texture>(ferry, kind, name, label, site, [&](detail::ContextCore& context) {
    return context.wrap_image(kind, name, label, site);
  });
}

Texture wrap_framebuffer(Context& ferry, const detail::GlAttachment& attachment, std::string_view label,
                         const Site& site) {
  return make_wrapped<Texture>(
      ferry, EngineKind::framebuffer, attachment.framebuffer, label, site,
      [&](detail::ContextCore& context) { return context.wrap_attachment(attachment, label, site); });
}

}  // namespace

Texture::Texture(Context& ferry, const TextureSpec& spec, std::string_view label, const Site& site)
    : Object(ferry, spec, label, site) {}

Texture Texture::wrap(Context& ferry, GlName name, std::string_view label, const Site& site) {
  return wrap_image(ferry, EngineKind::texture, name, label, site);
}

Texture Texture::wrap_renderbuffer(Context& ferry, GlName name, std::string_view label, const Site& site) {
  return wrap_image(ferry, EngineKind::renderbuffer, name, label, site);
}

Texture Texture::wrap_attachment(Context& ferry, GlName framebuffer, unsigned int attachment, std::string_view label,
                                 const Site& site) {
  return wrap_framebuffer(ferry, {framebuffer, attachment, {0, 0}}, label, site);
}

Texture Texture::wrap_window(Context& ferry, unsigned int buffer, Extent size, std::string_view label,
                             const Site& site) {
  return wrap_framebuffer(ferry, {0, buffer, size}, label, site);
}

TextureSpec Texture::spec(const Site& site) const {
  return with_core(*this, Call{"spec", site}, [](const auto& core) { return core->spec().texture; });
}

std::size_t Texture::level_bytes(int level, const Site& site) const {
  return with_core(*this, Call{"level_bytes", site}, [level](const auto& core) {
    detail::check_level_exists(level, core->spec().texture.levels);
    return detail::level_bytes(core->spec().texture, level);
  });
}

void Texture::upload_bytes(const void* source, std::size_t bytes, int level, const Site& site) {
  with_core(*this, Call{"upload", site}, [&](const auto& core) {
    detail::Gl& gl = detail::prepare_gl_use(*this, Access::read_write);
    const TextureSpec& spec = core->spec().texture;
    check_host_level(spec, level, source, bytes);
    with_gl_texture(gl, *core, spec.levels > 1 ? Access::read_write : Access::overwrite,
                    [&](GLuint texture) { upload_level(gl, texture, spec, level, detail::Pixels::at(source)); });
  });
}

void Texture::download_bytes(void* target, std::size_t bytes, int level, const Site& site) const {
  with_core(*this, Call{"download", site}, [&](const auto& core) {
    detail::Gl& gl = detail::prepare_gl_use(*this, Access::read);
    check_host_level(core->spec().texture, level, target, bytes);
    with_gl_texture(gl, *core, Access::read, [&](GLuint texture) {
      download_level(gl, texture, core->spec().texture, level, detail::Pixels::at(target));
    });
    detail::Internals::context(*this)->device().check_no_fault();
  });
}

}  // namespace glferry
