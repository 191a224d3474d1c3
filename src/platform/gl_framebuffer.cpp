#include "platform/gl_framebuffer.hpp"

#include <fmt/format.h>

#include "platform/gl_storage.hpp"
#include "support/failure.hpp"

namespace glferry::detail {
namespace {

bool is_depth(GLenum attachment) { return attachment == GL_DEPTH_ATTACHMENT || attachment == GL_DEPTH; }

GLint attachment_parameter(const Gl& gl, GLuint framebuffer, GLenum attachment, GLenum parameter) {
  GLint value = 0;
  gl.GetNamedFramebufferAttachmentParameteriv(framebuffer, attachment, parameter, &value);
  return value;
}

void check_readable(const Gl& gl, const GlAttachment& source) {
  const auto [framebuffer, attachment, size] = source;
  const auto refuse = [](const std::string& cause, const char* fix) {
    throw Failure(ErrorCode::invalid_argument, cause, fix);
  };
  if (framebuffer != 0 && gl.IsFramebuffer(framebuffer) == GL_FALSE)
    refuse("This GL context has no framebuffer with that name.", "Use it in the context that made it.");
  const bool named_right =
      framebuffer == 0
          ? attachment == GL_BACK_LEFT || attachment == GL_FRONT_LEFT || attachment == GL_DEPTH
          : attachment == GL_DEPTH_ATTACHMENT ||
                attachment - GL_COLOR_ATTACHMENT0 < static_cast<GLenum>(gl.integer(GL_MAX_COLOR_ATTACHMENTS));
  if (!named_right) {
    refuse(fmt::format("{:#x} names no colour or depth attachment of it.", attachment),
           "Use GL_COLOR_ATTACHMENTi or GL_DEPTH_ATTACHMENT; or wrap_window, with GL_BACK_LEFT, GL_FRONT_LEFT or "
           "GL_DEPTH.");
  }
  if (const GLenum status = gl.CheckNamedFramebufferStatus(framebuffer, GL_READ_FRAMEBUFFER);
      status != GL_FRAMEBUFFER_COMPLETE) {
    refuse(fmt::format("It is incomplete, or there is no window: its status is {:#x}.", status),
           "Attach its images first.");
  }
  if (attachment_parameter(gl, framebuffer, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_NONE) {
    refuse(fmt::format("It has nothing at {:#x}.", attachment), "Name an attachment that it has.");
  }
}

/// A window's images have no internal format to ask for, only sizes.
GLenum window_format(const Gl& gl, GLenum buffer) {
  const auto has = [&](GLenum parameter, GLint value) {
    return attachment_parameter(gl, 0, buffer, parameter) == value;
  };
  const bool floats = has(GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, GL_FLOAT);
  if (buffer == GL_DEPTH) {
    const bool stencil = attachment_parameter(gl, 0, GL_STENCIL, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) != GL_NONE &&
                         attachment_parameter(gl, 0, GL_STENCIL, GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE) > 0;
    if (floats) return stencil ? GL_DEPTH32F_STENCIL8 : GL_DEPTH_COMPONENT32F;
    if (has(GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE, 24)) return stencil ? GL_DEPTH24_STENCIL8 : GL_DEPTH_COMPONENT24;
    return has(GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE, 16) ? GL_DEPTH_COMPONENT16 : GL_DEPTH_COMPONENT32;
  }
  if (floats) return GL_RGBA16F;
  return has(GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE, 10) ? GL_RGB10_A2 : GL_RGBA8;
}

/// Direct state access has no query for it.
GLenum read_buffer_of(const Gl& gl, GLuint framebuffer) {
  const auto bound = static_cast<GLuint>(gl.integer(GL_READ_FRAMEBUFFER_BINDING));
  gl.BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  const auto buffer = static_cast<GLenum>(gl.integer(GL_READ_BUFFER));
  gl.BindFramebuffer(GL_READ_FRAMEBUFFER, bound);
  return buffer;
}

}  // namespace

GlImage inspect_attachment(const Gl& gl, const GlAttachment& attachment) {
  check_readable(gl, attachment);
  const auto parameter = [&](GLenum name) {
    return attachment_parameter(gl, attachment.framebuffer, attachment.attachment, name);
  };
  GlImage image{.extent = attachment.window_size};
  if (attachment.framebuffer == 0) {
    image.internal_format = window_format(gl, attachment.attachment);
  } else if (const auto name = static_cast<GLuint>(parameter(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME));
             parameter(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_RENDERBUFFER) {
    image = inspect_renderbuffer(gl, name);
  } else {
    image = inspect_level(gl, name, parameter(GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL));
  }
  image.name = attachment.framebuffer;
  image.target = GL_FRAMEBUFFER;
  image.attachment = attachment.attachment;
  return image;
}

// Framebuffers are not shared between contexts, so none is kept.
FramebufferOver::FramebufferOver(const Gl& gl, const GlImage& image, bool depth)
    : gl_(gl), borrowed_(image.target == GL_FRAMEBUFFER) {
  if (borrowed_) {
    name_ = image.name;
    saved_read_buffer_ = read_buffer_of(gl, name_);
    if (!is_depth(image.attachment)) gl.NamedFramebufferReadBuffer(name_, image.attachment);
    return;
  }
  const GLenum attachment = depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0;
  gl.CreateFramebuffers(1, &name_);
  if (image.target == GL_RENDERBUFFER) {
    gl.NamedFramebufferRenderbuffer(name_, attachment, GL_RENDERBUFFER, image.name);
  } else {
    gl.NamedFramebufferTexture(name_, attachment, image.name, 0);
  }
  if (depth) {
    gl.NamedFramebufferReadBuffer(name_, GL_NONE);
    gl.NamedFramebufferDrawBuffer(name_, GL_NONE);
  }
}

FramebufferOver::~FramebufferOver() {
  if (borrowed_) {
    gl_.NamedFramebufferReadBuffer(name_, saved_read_buffer_);
  } else {
    gl_.DeleteFramebuffers(1, &name_);
  }
}

}  // namespace glferry::detail
