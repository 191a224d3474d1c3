#pragma once

#include <cstddef>
#include <glferry/detail/index_report.hpp>
#include <glferry/spec.hpp>
#include <glferry/stream.hpp>

namespace glferry::detail {

/// One mip level as the compute device sees it: CUDA's handles, or packed host memory.
struct ImageLevel {
  Extent extent;
  void* host_texels = nullptr;
  cudaArray* array = nullptr;
  unsigned long long surface = 0;
  unsigned long long texture = 0;
};

/// What the compiled core hands to the typed views.
struct RawView {
  void* data = nullptr;
  std::size_t bytes = 0;
  const ImageLevel* levels = nullptr;
  int level_count = 0;
  Extent extent;
  Encoding encoding = Encoding::integer;
  Queue queue;
  IndexReport* report = nullptr;
};

/// What a typed view expects of its object.
struct ViewType {
  bool is_texture = false;
  bool writes = false;
  ElementType element;
  Scalar scalar = Scalar::u8;
  int scalars = 0;
  Shape shape = Shape::plane;
};

}  // namespace glferry::detail
