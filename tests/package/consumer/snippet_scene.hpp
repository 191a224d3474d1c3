#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <cuda_gl_interop.h>

#include <glferry/glferry.hpp>
#include <glferry/viewer.hpp>
#include <thread>

// What the manual's snippets take as given. They are compiled and never linked.
using namespace glferry;

extern Context ferry;
extern cudaStream_t stream;
extern dim3 grid, block;
extern std::size_t count;
extern int width, height;
extern GLuint vao, engine_buffer, engine_texture, engine_renderbuffer, framebuffer;
extern float* device_floats;
extern int* device_indices;
extern bool running;
extern Viewer viewer;

__global__ void advance(Span<float4> points);
__global__ void trace(ImageView<uchar4> image);
__global__ void measure(ImageView<const float> depth);
__global__ void shade(cudaSurfaceObject_t image);
__global__ void move_points(float4* points);
void simulate(float* field, cudaStream_t on);
void draw(GLuint name);
void render_into(GLuint texture);
