#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "core/lease.hpp"

namespace glferry::detail {

/// Leases for scopes and slots. They are kept because their semaphores take milliseconds to make.
class LeasePool : Immovable {
 public:
  LeasePool(Gl& gl, ComputeDevice& device, bool debug) : gl_(gl), device_(device), debug_(debug) {}

  [[nodiscard]] std::unique_ptr<Lease> take();

  /// For a lease whose objects GL holds.
  void give_back(std::unique_ptr<Lease> lease) noexcept;

  /// For a slot's lease, from any thread. Its objects stay until both sides have finished with them.
  void retire(std::unique_ptr<Lease> lease) noexcept;

  /// Any thread: takes back the retired leases that have finished, or with `wait` all of them.
  void collect(bool wait);

  /// Frees the scratch memory of idle leases.
  void trim();

 private:
  Gl& gl_;
  ComputeDevice& device_;
  bool debug_;
  std::atomic<bool> has_retired_{false};
  std::mutex mutex_;
  std::vector<std::unique_ptr<Lease>> idle_;
  std::vector<std::unique_ptr<Lease>> retired_;
};

}  // namespace glferry::detail
