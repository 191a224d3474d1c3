#pragma once

#include "platform/gl.hpp"

// Host data to and from a buffer by way of copies between buffers, which keep their place among GL's commands.
namespace glferry::detail {

void bounce_to_buffer(Gl& gl, GLuint buffer, GLintptr offset, GLsizeiptr size, const void* source);
void bounce_from_buffer(Gl& gl, GLuint buffer, GLintptr offset, GLsizeiptr size, void* target);

}  // namespace glferry::detail
