#pragma once

#include <algorithm>

#include "state/order.hpp"

namespace glferry::check {

/// The latest work of one stream on a mapped object.
struct Work {
  CallSite call;
  std::string kernel;
  Word stream = 0;
  Tick tick;
  bool certain = false;  ///< Or else the object's address only seemed to be among its parameters.
};

/// One period from map to unmap.
struct Mapping {
  CallSite call;
  Word stream = 0;
  Tick tick;
  bool gl_was_busy = false;
  bool located = false;  ///< The program asked for the pointer or array.
  Word first_frame = 0;
  Word host_waits_before = 0;
  Word launches_before = 0;
  bool had_launches = false;  ///< Known once it has ended.

  std::vector<Work> work;
  Word last_frame_worked = 0;
  Word frames_worked = 0;  ///< GL's use of the object also ends a frame.
  bool gl_had_last_turn = false;

  CallSite gl_use;
  std::string gl_route;
  bool gl_came_after_wait = false;  ///< The CPU had waited for CUDA before some use by GL.
  bool gl_raced = false;

  [[nodiscard]] bool has_unfinished_work(const Order& order) const {
    return std::ranges::any_of(work, [&](const Work& each) { return each.certain && !order.finished(each.tick); });
  }
};

/// One registration. A call that has not happened is empty.
struct Resource {
  Word serial = 0;
  Word handle = 0;
  GlObject object;
  std::uint32_t gl_group = 0;
  Word cuda_context = 0;
  std::uint32_t register_flags = 0;
  std::uint32_t map_flags = 0;

  CallSite registered;
  CallSite flags_set;
  CallSite unmapped;
  CallSite ended;
  CallSite cpu_mapped;
  CallSite respecified;
  GlObject respecified_as;
  CallSite deleted;
  CallSite context_destroyed;

  bool mapped = false;
  bool map_failed = false;
  Mapping mapping;  ///< The current or the last.
  bool gl_used_previous_mapping = false;
  Word maps = 0;
  Word registrations_at_last_map = 0;
  Word uploads = 0;  ///< Mappings after which a texture was filled from it.
  Word maps_at_last_upload = 0;

  [[nodiscard]] bool is_buffer() const { return object.kind == ObjectKind::buffer; }
  [[nodiscard]] bool is_read_only() const {
    return flags_set ? map_flags == cuda::read_only : (register_flags & cuda::read_only) != 0;
  }
};

}  // namespace glferry::check
