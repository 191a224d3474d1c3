#pragma once

#include "intercept/cuda_driver.hpp"

// The handlers of CUDA's calls on graphics resources.
namespace glferry::check::interop {

/// With its extent.
[[nodiscard]] Operand array_operand(CUarray array);

void register_buffer(Call& call);
void register_image(Call& call);
void register_foreign(Call& call);
void acquire_frame(Call& call);
void unregister(Call& call);
void set_map_flags(Call& call);
void map(Call& call);
void unmap(Call& call);
void get_pointer(Call& call);
void get_array(Call& call);
void get_mipmapped_array(Call& call);
void query_devices(Call& call);

void obsolete(Call& call);
void select_context(Call& call);
void set_gl_device(Call& call);
/// The family that names a buffer in place of a resource.
void old_register(Call& call);
void old_unregister(Call& call);
void old_set_map_flags(Call& call);
void old_map(Call& call);
void old_unmap(Call& call);

}  // namespace glferry::check::interop
