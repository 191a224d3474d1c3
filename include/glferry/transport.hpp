#pragma once

#include <glferry/config.hpp>
#include <string>

namespace glferry {

/// How an object's contents cross between GL and the compute device, fastest first.
enum class Transport : unsigned char {
  shared,      ///< Both sides import the same memory, and timeline semaphores order them.
  registered,  ///< CUDA registers GL's object, and maps it for each use.
  staged,      ///< Copies go through host memory.
};

/// A transport that a Context did not choose.
struct PassedOver {
  Transport transport;
  std::string reason;
};

GLFERRY_API const char* to_string(Transport transport) noexcept;

}  // namespace glferry
