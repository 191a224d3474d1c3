#include "convert/host_arrays.hpp"

#include "convert/runner.hpp"
#include "convert/strided_copy.hpp"
#include "support/layout.hpp"

namespace glferry::detail {
namespace {

bool needs_stand_in(const ArrayView& array, const Lease& lease) {
  return array.memory == Memory::host && lease.device().facts().kind != Device::cpu && footprint(array).payload != 0;
}

/// Reading a few gaps costs less than packing on the CPU. Writing them would ruin what is there.
bool moves_as_it_is(const Footprint& used, bool writes) { return used.bytes <= (writes ? 1 : 2) * used.payload; }

std::size_t stand_in_bytes(const Footprint& used, bool writes) {
  return moves_as_it_is(used, writes) ? used.bytes : used.payload;
}

ArrayView stand_in_at(std::byte* memory, const ArrayView& array, bool writes) {
  const Footprint used = footprint(array);
  if (!moves_as_it_is(used, writes)) return packed_like(array, memory, Memory::device);
  return {memory + (static_cast<const std::byte*>(array.data) - used.begin), Memory::device, array.type, array.shape,
          array.strides};
}

}  // namespace

void bring_to_device(std::span<ArrayView> sources, Lease& lease) {
  const auto room_for = [&lease](const ArrayView& source) {
    return needs_stand_in(source, lease) ? round_up(stand_in_bytes(footprint(source), false), buffer_alignment) : 0;
  };
  std::size_t bytes = 0;
  for (const ArrayView& source : sources) bytes += room_for(source);
  std::byte* next = lease.scratch().on_device(bytes);

  for (ArrayView& source : sources) {
    if (!needs_stand_in(source, lease)) continue;
    const Footprint used = footprint(source);
    const std::byte* from = used.begin;
    if (!moves_as_it_is(used, false)) {
      from = lease.scratch().on_host(used.payload);
      plan_strided_copy(source, packed_like(source, from, Memory::host),
                        [](const Recipe& recipe) { run_on_cpu(recipe); });
    }
    lease.device().copy(next, from, stand_in_bytes(used, false), lease.stream());
    // CUDA has read ordinary memory by now, and reads any other kind later.
    if (lease.device().identify(from).kind != MemoryKind::ordinary) lease.device().synchronize(lease.stream());
    const std::size_t room = room_for(source);
    source = stand_in_at(std::exchange(next, next + room), source, false);
  }
}

ArrayView stand_in_for(const ArrayView& target, Lease& lease) {
  return needs_stand_in(target, lease) ? stand_in_at(lease.scratch().on_device(footprint(target).payload), target, true)
                                       : target;
}

void bring_to_host(const ArrayView& stand_in, const ArrayView& target, Lease& lease) {
  if (!needs_stand_in(target, lease)) return;
  const Footprint used = footprint(target);
  const bool direct = moves_as_it_is(used, true);
  std::byte* to = direct ? const_cast<std::byte*>(used.begin) : lease.scratch().on_host(used.payload);
  lease.device().copy(to, footprint(stand_in).begin, used.payload, lease.stream());
  lease.device().synchronize(lease.stream());
  if (!direct)
    plan_strided_copy(packed_like(target, to, Memory::host), target, [](const Recipe& recipe) { run_on_cpu(recipe); });
}

}  // namespace glferry::detail
