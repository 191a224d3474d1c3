#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

#include "transport/transport.hpp"

namespace glferry::detail {

/// Keeps the storage of destroyed objects until the GL thread comes by and GL is done with it.
/// What arrives here is held by GL or by no one, so GL's fence is behind the compute device's work.
class Graveyard : Immovable {
 public:
  explicit Graveyard(Gl& gl) : gl_(gl) {}

  /// From any thread.
  void bury(std::unique_ptr<Storage> storage) noexcept;

  /// On the GL thread: frees what it can, or with `wait` everything.
  void collect(bool wait);

 private:
  struct Grave {
    std::unique_ptr<Storage> storage;
    GlFence fence;
  };

  Gl& gl_;
  std::atomic<bool> occupied_{false};
  std::mutex mutex_;
  std::vector<std::unique_ptr<Storage>> attached_;
  std::deque<Grave> fenced_;
};

}  // namespace glferry::detail
