#pragma once

#include <functional>
#include <glferry/spec.hpp>
#include <memory>
#include <vector>

#include "stage.hpp"

namespace glferry::bench {

/// The shared transport's driver calls with nothing around them: no ring logic, lock or check.
/// What glferry takes beyond this is its own cost.
class BareRing {
 public:
  struct Object {
    GLuint name;
    void* data;
    cudaSurfaceObject_t surface;
  };
  using Work = std::function<void(const std::vector<Object>&)>;

  BareRing(int slots, const std::vector<ObjectSpec>& objects);
  ~BareRing();

  void frame(cudaStream_t stream, const Work& compute, const Work& draw);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace glferry::bench
