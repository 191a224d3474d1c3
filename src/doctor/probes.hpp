#pragma once

#include <functional>
#include <glferry/transport.hpp>
#include <span>

#include "doctor/facts.hpp"

namespace glferry::doctor {

/// Reads files and variables, and starts no driver.
[[nodiscard]] SystemFacts probe_system();

// Each of these starts drivers, so it belongs in a process of its own. A failure goes into the result.
[[nodiscard]] CudaFacts probe_cuda();
[[nodiscard]] Renderer probe_display(std::vector<std::string>& x_extensions);
/// It reports each renderer before trying it too, so that a crash has a name.
void probe_egl_devices(const std::function<void(const Renderer&)>& report);
/// Each transport in turn, with the display's GL if that works.
void try_transports(std::span<const Transport> transports, const std::function<void(const Trial&)>& report);

/// Runs all probes side by side, and returns within three seconds whatever they do.
[[nodiscard]] Facts examine_machine();

}  // namespace glferry::doctor
