#pragma once

#include "intercept/cuda_driver.hpp"

// Kernels, copies and graphs, and what they touch.
namespace glferry::check {

/// For a call that takes no stream.
inline constexpr int no_stream = -1;

/// One launch or copy, with every operand that might be shared.
struct Job {
  Kind kind = Kind::copy;
  std::string kernel;
  std::vector<Operand> operands;
};

/// As events number it.
[[nodiscard]] Word stream_of(const Call& call, CUstream stream);
[[nodiscard]] Word stream_argument(const Call& call, int index);
void note_capture(bool begins);
/// Work in such a stream does not run until its graph is launched.
[[nodiscard]] bool is_captured(Word stream);

[[nodiscard]] Job kernel_job(void* function, void** parameters, void** extra);
/// Their handles may be given to other kernels.
void forget_kernels();
/// While a library runs, these are known to be pointers wherever they stand among a kernel's parameters.
void declare_pointers(Word input, Word output);

[[nodiscard]] Job copy_job(const CUDA_MEMCPY3D& copy);
[[nodiscard]] Job fill_job(Word address, Word pitch, Word row_bytes, Word rows);

/// Leaves the operands that concern shared objects.
void keep_shared(std::vector<Operand>& operands);
/// The same, less the addresses that the driver knows to be something else.
[[nodiscard]] std::vector<Operand> shared_operands(Call& call, const Job& job);
/// Makes the call.
void submit_job(Call& call, Job job, Word stream);
/// The CPU waited for `stream`, or the call met an earlier kernel's fault.
void submit_host_wait(Call& call, Word stream);
/// Tells the state, if it knows this address or array, that it now belongs to something else.
void note_reuse(const Call& call, Form form, Word value);

void instantiate_graph(Word executable, CUgraph source);
void set_graph_node(Word executable, Word node, std::vector<Job> jobs);
void destroy_graph(Word executable);
void launch_graph(Call& call, Word executable, Word stream);
[[nodiscard]] Job kernel_job(const CUDA_KERNEL_NODE_PARAMS& node);
[[nodiscard]] Job fill_job(const CUDA_MEMSET_NODE_PARAMS& node);

}  // namespace glferry::check
