// Mistakes in the interop calls themselves, made through the CUDA runtime.
#include <array>
#include <thread>

#include "runtime.hpp"

namespace glferry::test {
namespace {

void try_to_register(GLuint image, GLenum target) {
  Resource resource = nullptr;
  cudaGraphicsGLRegisterImage(&resource, image, target, cudaGraphicsRegisterFlagsNone);
}

void try_to_register(GLuint buffer) {
  Resource resource = nullptr;
  cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsNone);
}

void try_to_map(Resource resource) {
  if (cudaGraphicsMapResources(1, &resource) == cudaSuccess) unmap(resource);
}

SCENARIO(register_without_context) {
  const GLuint buffer = Scene::buffer();
  if (wrong) scene.context->release();
  try_to_register(buffer);
}

SCENARIO(map_on_another_thread) {
  Resource resource = register_buffer(Scene::buffer());
  scene.context->release();
  std::thread([&] {
    if (!wrong) scene.context->make_current();
    try_to_map(resource);
    scene.context->release();
  }).join();
}

SCENARIO(map_in_unrelated_context) {
  Resource resource = register_buffer(Scene::buffer());
  const auto other = GlContext::create(wrong ? nullptr : scene.context.get());
  try_to_map(resource);
}

SCENARIO(gl_on_mesa) {
  const auto context = wrong ? GlContext::create_in_software() : GlContext::create();
  try_to_register(Scene::buffer());
}

SCENARIO(name_never_bound) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  if (!wrong) glBindBuffer(GL_ARRAY_BUFFER, buffer), glBufferData(GL_ARRAY_BUFFER, bytes, nullptr, GL_DYNAMIC_DRAW);
  try_to_register(buffer);
}

SCENARIO(wrong_target) { try_to_register(Scene::texture(), wrong ? GL_TEXTURE_3D : GL_TEXTURE_2D); }
SCENARIO(buffer_without_storage) { try_to_register(Scene::buffer(wrong ? 0 : bytes)); }
SCENARIO(texture_without_storage) { try_to_register(Scene::texture(wrong ? GL_NONE : GL_RGBA8), GL_TEXTURE_2D); }
SCENARIO(depth_texture) { try_to_register(Scene::texture(wrong ? GL_DEPTH_COMPONENT32F : GL_R32F), GL_TEXTURE_2D); }
SCENARIO(three_channels) { try_to_register(Scene::texture(wrong ? GL_RGB8 : GL_RGBA8), GL_TEXTURE_2D); }

SCENARIO(multisampled) {
  GLuint image = 0;
  glCreateRenderbuffers(1, &image);
  glNamedRenderbufferStorageMultisample(image, wrong ? 4 : 0, GL_RGBA8, side, side);
  try_to_register(image, GL_RENDERBUFFER);
}

SCENARIO(mapped_twice) {
  Resource resource = register_buffer(Scene::buffer());
  map_pointer(resource);
  if (!wrong) unmap(resource);
  cudaGraphicsMapResources(1, &resource);
  unmap(resource);
}

SCENARIO(unregistered_while_mapped) {
  Resource resource = register_buffer(Scene::buffer());
  map_pointer(resource);
  if (!wrong) unmap(resource);
  if (cudaGraphicsUnregisterResource(resource) != cudaSuccess) unmap(resource);
}

SCENARIO(unmapped_twice) {
  Resource resource = register_buffer(Scene::buffer());
  map_pointer(resource);
  unmap(resource);
  if (wrong) cudaGraphicsUnmapResources(1, &resource);
}

SCENARIO(pointer_before_map) {
  Resource resource = register_buffer(Scene::buffer());
  void* data = nullptr;
  if (!wrong) must(cudaGraphicsMapResources(1, &resource));
  if (cudaGraphicsResourceGetMappedPointer(&data, nullptr, resource) == cudaSuccess) unmap(resource);
}

SCENARIO(pointer_of_texture) {
  Resource resource = wrong ? register_texture(Scene::texture()) : register_buffer(Scene::buffer());
  void* data = nullptr;
  must(cudaGraphicsMapResources(1, &resource));
  cudaGraphicsResourceGetMappedPointer(&data, nullptr, resource);
  unmap(resource);
}

SCENARIO(array_of_buffer) {
  Resource resource = wrong ? register_buffer(Scene::buffer()) : register_texture(Scene::texture());
  cudaArray_t array = nullptr;
  must(cudaGraphicsMapResources(1, &resource));
  cudaGraphicsSubResourceGetMappedArray(&array, resource, 0, 0);
  unmap(resource);
}

SCENARIO(failure_ignored) {
  Resource resource = nullptr;
  cudaGraphicsGLRegisterBuffer(&resource, Scene::buffer(wrong ? 0 : bytes), cudaGraphicsRegisterFlagsNone);
  try_to_map(resource);
}

SCENARIO(mapped_after_unregistering) {
  Resource resource = register_buffer(Scene::buffer());
  if (wrong) must(cudaGraphicsUnregisterResource(resource));
  try_to_map(resource);
}

SCENARIO(held_by_the_cpu) {
  const GLuint buffer = Scene::buffer();
  Resource resource = register_buffer(buffer);
  glMapNamedBuffer(buffer, GL_WRITE_ONLY);
  if (!wrong) glUnmapNamedBuffer(buffer);
  try_to_map(resource);
}

SCENARIO(buffer_resized) {
  const GLuint buffer = Scene::buffer();
  Resource resource = register_buffer(buffer);
  if (!wrong) must(cudaGraphicsUnregisterResource(resource));
  glNamedBufferData(buffer, 2 * bytes, nullptr, GL_DYNAMIC_DRAW);
  if (!wrong) resource = register_buffer(buffer);
  try_to_map(resource);
}

SCENARIO(texture_resized) {
  const GLuint texture = Scene::texture(GL_NONE);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  Resource resource = register_texture(texture);
  if (!wrong) must(cudaGraphicsUnregisterResource(resource));
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2 * side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  if (!wrong) resource = register_texture(texture);
  try_to_map(resource);
}

SCENARIO(mapped_after_deleting) {
  const GLuint buffer = Scene::buffer();
  Resource resource = register_buffer(buffer);
  if (wrong) glDeleteBuffers(1, &buffer);
  try_to_map(resource);
}

SCENARIO(deleted_before_unregistering) {
  const GLuint buffer = Scene::buffer();
  Resource resource = register_buffer(buffer);
  if (wrong) glDeleteBuffers(1, &buffer);
  must(cudaGraphicsUnregisterResource(resource));
  if (!wrong) glDeleteBuffers(1, &buffer);
}

SCENARIO(context_destroyed_first) {
  Resource resource = register_buffer(Scene::buffer());
  if (wrong) scene.context.reset();
  cudaGraphicsUnregisterResource(resource);
  scene.context.reset();
}

SCENARIO(never_unmapped) {
  Resource resource = register_buffer(Scene::buffer());
  map_pointer(resource);
  if (!wrong) unmap(resource);
  for (int frame = 0; frame < frames; ++frame) Scene::swap();
}

SCENARIO(registered_again_and_again) {
  const GLuint buffer = Scene::buffer();
  Resource resource = register_buffer(buffer);
  for (int frame = 0; frame < frames; ++frame) {
    if (wrong) resource = register_buffer(buffer);
    try_to_map(resource);
    scene.draw(buffer);
  }
}

// Without the mistake it registers as many buffers, and keeps using them all.
SCENARIO(replaced_without_unregistering) {
  std::array<Resource, frames> resources{};
  for (int frame = 0; frame < frames; ++frame) {
    const GLuint buffer = Scene::buffer();
    resources.at(frame) = register_buffer(buffer);
    Resource* first = wrong ? &resources.at(frame) : resources.data();
    must(cudaGraphicsMapResources(wrong ? 1 : frame + 1, first));
    must(cudaGraphicsUnmapResources(wrong ? 1 : frame + 1, first));
    scene.draw(buffer);
  }
}

SCENARIO(set_gl_device) {
  must(wrong ? cudaGLSetGLDevice(0) : cudaSetDevice(0));
  try_to_register(Scene::buffer());
}

SCENARIO(buffer_object_calls) {
  const GLuint buffer = Scene::buffer();
  if (wrong) {
    void* data = nullptr;
    must(cudaGLRegisterBufferObject(buffer));
    must(cudaGLMapBufferObject(&data, buffer));
    must(cudaGLUnmapBufferObject(buffer));
  } else {
    try_to_map(register_buffer(buffer));
  }
}

SCENARIO(registered_each_frame) {
  const GLuint buffer = Scene::buffer();
  Resource resource = nullptr;
  for (int frame = 0; frame < frames; ++frame) {
    if (wrong || frame == 0) resource = register_buffer(buffer);
    try_to_map(resource);
    if (wrong) must(cudaGraphicsUnregisterResource(resource));
    scene.draw(buffer);
  }
}

SCENARIO(one_map_for_each_buffer) {
  std::array<GLuint, 3> buffers{Scene::buffer(), Scene::buffer(), Scene::buffer()};
  std::array<Resource, 3> resources{register_buffer(buffers[0]), register_buffer(buffers[1]),
                                    register_buffer(buffers[2])};
  const int step = wrong ? 1 : 3;
  for (int frame = 0; frame < frames; ++frame) {
    for (int first = 0; first < 3; first += step) must(cudaGraphicsMapResources(step, &resources.at(first)));
    must(cudaGraphicsUnmapResources(3, resources.data()));
    scene.draw(buffers[0]);
  }
}

SCENARIO(pixel_buffer_fills_texture) {
  const GLuint buffer = Scene::buffer();
  const GLuint texture = Scene::texture();
  Resource resource = wrong ? register_buffer(buffer) : register_texture(texture);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
  for (int frame = 0; frame < frames; ++frame) {
    try_to_map(resource);
    if (wrong) glTextureSubImage2D(texture, 0, 0, 0, side, side, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  }
}

SCENARIO(level_out_of_range) {
  Resource resource = register_texture(Scene::texture());
  cudaArray_t array = nullptr;
  must(cudaGraphicsMapResources(1, &resource));
  cudaGraphicsSubResourceGetMappedArray(&array, resource, 0, wrong ? 3 : 0);
  unmap(resource);
}

}  // namespace
}  // namespace glferry::test
