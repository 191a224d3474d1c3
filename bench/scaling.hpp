#pragma once

namespace glferry::bench {

/// Prints what each feature costs with no kernel or draw, on every device and transport, from 64
/// bytes to 2 GiB and from 1 to 1,000 objects.
void run_scaling();

}  // namespace glferry::bench
