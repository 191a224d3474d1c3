#pragma once

namespace glferry::test {

#ifdef __CUDACC__
/// By the GPU's wall clock: `clock64` jumps when a preempted kernel resumes on another multiprocessor.
__device__ inline void spin_for_microseconds(int microseconds) {
  const auto now = [] {
    long long nanoseconds;
    asm volatile("mov.u64 %0, %globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
  };
  for (const long long start = now(); now() - start < 1000LL * microseconds;) {
  }
}
#endif

}  // namespace glferry::test
