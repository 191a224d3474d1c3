#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "support/failure.hpp"
#include "transport/transport.hpp"

namespace glferry::detail {

/// Chooses the transport of a Context, and of each object.
class Transports : Immovable {
 public:
  /// Takes the fastest that passes its self-test; or `forced`, or else the one in the environment.
  Transports(Gl& gl, ComputeDevice& device, std::optional<Transport> forced);

  [[nodiscard]] Transport chosen() const noexcept { return chosen_; }
  [[nodiscard]] const std::vector<PassedOver>& passed_over() const noexcept { return passed_over_; }

  /// Any thread. Storage is a stopgap if it would have been faster with the GL context current.
  [[nodiscard]] std::unique_ptr<Storage> allocate(const ObjectSpec& spec);
  [[nodiscard]] bool would_be_stopgap() const { return backend(chosen_).allocates_with_gl() && !gl_.is_current(); }

  /// Null if the object is better copied into storage from `allocate`.
  [[nodiscard]] std::unique_ptr<Storage> wrap(const ObjectSpec& spec, const Borrowed& object);

  void trim() { backend(chosen_).trim(); }

 private:
  [[nodiscard]] Backend& backend(Transport kind) const { return *backends_.at(static_cast<std::size_t>(kind)); }
  void open(Transport kind);
  void check_same_gpu() const;
  [[nodiscard]] bool can_register();

  Gl& gl_;
  ComputeDevice& device_;
  std::array<std::unique_ptr<Backend>, 3> backends_;
  Transport chosen_ = Transport::staged;
  std::vector<PassedOver> passed_over_;
  std::mutex mutex_;
  std::optional<bool> can_register_;
};

}  // namespace glferry::detail
