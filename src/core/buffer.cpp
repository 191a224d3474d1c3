#include <glferry/buffer.hpp>

#include "core/gl_use.hpp"
#include "core/validation.hpp"

namespace glferry {

using detail::Internals;

namespace {

struct GlRange {
  GLintptr offset;
  GLsizeiptr size;
};

GlRange checked_range(const detail::ObjectCore& buffer, const void* host, std::size_t first, std::size_t count) {
  const ObjectSpec& spec = buffer.spec();
  detail::check_range(first, count, spec.count);
  detail::check_not_null(host, count * spec.element.size);
  return {static_cast<GLintptr>(buffer.gl_offset() + (first * spec.element.size)),
          static_cast<GLsizeiptr>(count * spec.element.size)};
}

}  // namespace

UntypedBuffer::UntypedBuffer(Context& ferry, ElementType element, std::size_t count, std::string_view label,
                             const Site& site)
    : Object(ferry, {element, count}, label, site) {}

UntypedBuffer UntypedBuffer::wrap(Context& ferry, ElementType element, GlName name, std::size_t byte_offset,
                                  std::optional<std::size_t> count, std::string_view label, const Site& site) {
  return make_wrapped<UntypedBuffer>(ferry, detail::EngineKind::buffer, name, label, site,
                                     [&](detail::ContextCore& context) {
                                       return context.wrap_buffer(name, element, byte_offset, count, label, site);
                                     });
}

std::size_t UntypedBuffer::size() const noexcept { return *this ? Internals::peek(*this)->spec().count : 0; }

std::size_t UntypedBuffer::size_bytes() const noexcept {
  return *this ? size() * Internals::peek(*this)->spec().element.size : 0;
}

void UntypedBuffer::upload_elements(const void* source, std::size_t first, std::size_t count, const Site& site) {
  with_core(*this, detail::Call{"upload", site}, [&](const auto& core) {
    detail::Gl& gl = detail::prepare_gl_use(*this, Access::read_write);
    const auto [offset, size] = checked_range(*core, source, first, count);
    if (size != 0) upload_to_buffer(gl, core->gl_name(), offset, size, source);
  });
}

void UntypedBuffer::download_elements(void* target, std::size_t first, std::size_t count, const Site& site) const {
  with_core(*this, detail::Call{"download", site}, [&](const auto& core) {
    detail::Gl& gl = detail::prepare_gl_use(*this, Access::read);
    const auto [offset, size] = checked_range(*core, target, first, count);
    if (size != 0) download_from_buffer(gl, core->gl_name(), offset, size, target);
    Internals::context(*this)->device().check_no_fault();
  });
}

}  // namespace glferry
