#pragma once

#include <vector>

#include "transport/transport.hpp"

namespace glferry::detail {

/// Debug mode's watch over one object while the compute device holds it.
///
/// Kernels get a stand-in for a buffer, between guard bytes. A wrapped buffer has no room for
/// guards of its own, and a stand-in keeps an overrun from ruining its neighbours.
class Sentry : Immovable {
 public:
  static constexpr std::byte poison{0xff};  // NaN in every float format, and -1.

  Sentry(ComputeDevice& device, const ObjectSpec& spec);

  void begin(const Storage& storage, Access access, NativeStream stream);
  /// Queues the copies that `check` reads.
  void end(const Storage& storage, Access access, NativeStream stream);
  /// Once the stream has finished: throws if a kernel left the object's bounds.
  void check() const;

  [[nodiscard]] std::byte* stand_in() const { return memory_.get() + report_bytes + guard_bytes_; }
  [[nodiscard]] IndexReport* report() const { return reinterpret_cast<IndexReport*>(memory_.get()); }

 private:
  static constexpr std::size_t report_bytes = 256;

  void check_indices() const;

  ComputeDevice& device_;
  ObjectSpec spec_;
  std::size_t bytes_;
  std::size_t guard_bytes_;
  Allocation memory_;            ///< The report, a guard, the stand-in (or a texture's poison), a guard.
  std::vector<std::byte> seen_;  ///< The same without the stand-in, on the host.
};

}  // namespace glferry::detail
