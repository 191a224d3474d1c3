#pragma once

#include <optional>

#include "support/immovable.hpp"
#include "support/uuid.hpp"

namespace glferry::detail {

/// An EGL context with no window, current on the thread that made it.
class HeadlessGl : Immovable {
 public:
  /// Tries `gpu` first, and then every other device that EGL lists.
  explicit HeadlessGl(const std::optional<Uuid>& gpu);
  ~HeadlessGl();

  void make_current() const;

 private:
  void* display_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace glferry::detail
