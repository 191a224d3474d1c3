#pragma once

#include <cstddef>
#include <glferry/spec.hpp>

#include "platform/gl.hpp"

// Moves contents in and out of GL objects, and leaves bindings and pixel-store state as they were.
namespace glferry::detail {

/// Packed texels in host memory, or in a GL buffer, where `address` is an offset.
struct Pixels {
  GLuint buffer = 0;
  std::uintptr_t address = 0;

  static Pixels at(const void* host) { return {0, reinterpret_cast<std::uintptr_t>(host)}; }
  [[nodiscard]] Pixels plus(std::size_t bytes) const { return {buffer, address + bytes}; }
};

// In order with all earlier commands, and also for immutable buffers that refuse `glBufferSubData`.
void upload_to_buffer(Gl& gl, GLuint buffer, GLintptr offset, GLsizeiptr size, const void* source);
void download_from_buffer(Gl& gl, GLuint buffer, GLintptr offset, GLsizeiptr size, void* target);

void upload_level(const Gl& gl, GLuint texture, const TextureSpec& spec, int level, Pixels source);
void download_level(const Gl& gl, GLuint texture, const TextureSpec& spec, int level, Pixels target);

void upload_levels(const Gl& gl, GLuint texture, const TextureSpec& spec, Pixels source);
void download_levels(const Gl& gl, GLuint texture, const TextureSpec& spec, Pixels target);

/// Sets every byte of every level.
void fill_object(const Gl& gl, GLuint name, const ObjectSpec& spec, std::byte value);

/// Makes what shaders stored visible to the transfers that follow.
void await_shader_stores(const Gl& gl);

}  // namespace glferry::detail
