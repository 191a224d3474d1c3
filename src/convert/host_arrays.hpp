#pragma once

#include <span>

#include "convert/arrays.hpp"
#include "core/lease.hpp"

// CUDA's kernels cannot reach ordinary host memory, so such arrays get a stand-in on the device.
namespace glferry::detail {

/// Replaces each array that needs it. The originals are free when it returns.
void bring_to_device(std::span<ArrayView> sources, Lease& lease);

/// What a kernel should write in place of `target`.
[[nodiscard]] ArrayView stand_in_for(const ArrayView& target, Lease& lease);
/// Waits until `target` has what was written there.
void bring_to_host(const ArrayView& stand_in, const ArrayView& target, Lease& lease);

}  // namespace glferry::detail
