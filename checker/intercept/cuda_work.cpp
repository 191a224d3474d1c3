#include "intercept/cuda_work.hpp"

#include <cstdlib>

#include "intercept/session.hpp"
#include "intercept/stacks.hpp"

namespace glferry::check {
namespace {

std::atomic<int> captures;

bool is_address(const Operand& operand) {
  return operand.form == Form::address || operand.form == Form::address_in_structure;
}

bool launches_block() {
  static const bool blocking = [] {
    const char* text = std::getenv("CUDA_LAUNCH_BLOCKING");
    return text != nullptr && text[0] == '1';
  }();
  return blocking;
}

/// A pointer just past one allocation, beside a pointer into it, is no use of the allocation that follows.
bool ends_a_range(const State& state, const Operand& operand, const std::vector<Operand>& others,
                  Word allocation_start) {
  const Reached before = state.resources.reach({Form::address, operand.value - 1});
  const Word start = before ? before.access->start : allocation_start;
  return start != 0 && std::ranges::any_of(others, [&](const Operand& other) {
           return is_address(other) && other.value >= start && other.value < operand.value;
         });
}

/// An address in what was a shared buffer may be something else by now. Only the driver knows.
bool is_false_alarm(Call& call, const Job& job, const Operand& operand) {
  struct Suspect {
    bool is_stale;
    bool has_ended;
    Word start;
    Word allocation;
  };
  const Suspect suspect = Session::get().look([&](const State& state) {
    const Reached reached = is_address(operand) ? state.resources.reach(operand) : Reached{};
    if (!reached) return Suspect{};
    return Suspect{!reached.resource->mapped, static_cast<bool>(reached.resource->ended), reached.access->start,
                   reached.access->allocation};
  });
  if (job.kind == Kind::launch && operand.value == suspect.start) {
    const Word start = attribute_of(operand.value - 1, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
    const bool is_other = attribute_of(operand.value - 1, CU_POINTER_ATTRIBUTE_BUFFER_ID) != suspect.allocation;
    if (Session::get().look(
            [&](const State& state) { return ends_a_range(state, operand, job.operands, is_other ? start : 0); }))
      return true;
  }
  if (!suspect.is_stale) return false;
  const Word allocation = attribute_of(operand.value, CU_POINTER_ATTRIBUTE_BUFFER_ID);
  const bool is_host_memory = allocation == 0 && suspect.has_ended && job.kind == Kind::copy &&
                              call.cuda_result() == CUDA_SUCCESS && suspect.allocation != 0;
  if (!is_host_memory && (allocation == 0 || allocation == suspect.allocation)) return false;
  note_reuse(call, Form::address, operand.value);
  return true;
}

struct Side {
  CUmemorytype type;
  Word address;
  CUarray array;
  Word x, y, z, pitch, height;
};

void add_side(Job& job, const Side& side, const CUDA_MEMCPY3D& copy, bool written) {
  if (side.type == CU_MEMORYTYPE_ARRAY) {
    job.operands.push_back(
        {Form::array, word_of(side.array), side.x + copy.WidthInBytes, side.y + copy.Height, 0, written});
  } else if (side.type != CU_MEMORYTYPE_HOST) {
    const Word last_row = ((side.z + copy.Depth - 1) * side.height) + side.y + copy.Height - 1;
    job.operands.push_back(
        {Form::address, side.address, (last_row * side.pitch) + side.x + copy.WidthInBytes, 0, 0, written});
  }
}

}  // namespace

Word stream_of(const Call& call, CUstream stream) {
  const Word handle = word_of(stream);
  constexpr Word per_thread_handle = 2;
  if (handle == per_thread_handle || (handle == 0 && call.has_per_thread_stream()))
    return per_thread_stream | pthread_self();
  return handle == 0 ? legacy_stream : handle;
}

Word stream_argument(const Call& call, int index) {
  return stream_of(call, index != no_stream ? call.argument<CUstream>(index) : nullptr);
}

void note_capture(bool begins) { captures += begins ? 1 : -1; }

bool is_captured(Word stream) {
  if (captures <= 0 || stream == legacy_stream || stream == all_streams) return false;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  // NOLINTNEXTLINE(*-int-to-ptr)
  driver::capture_status((stream & per_thread_stream) != 0 ? CU_STREAM_PER_THREAD : reinterpret_cast<CUstream>(stream),
                         &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

Job copy_job(const CUDA_MEMCPY3D& copy) {
  Job job;
  if (copy.WidthInBytes == 0 || copy.Height == 0 || copy.Depth == 0) return job;
  add_side(job,
           {copy.dstMemoryType, copy.dstDevice, copy.dstArray, copy.dstXInBytes, copy.dstY, copy.dstZ, copy.dstPitch,
            copy.dstHeight},
           copy, true);
  add_side(job,
           {copy.srcMemoryType, copy.srcDevice, copy.srcArray, copy.srcXInBytes, copy.srcY, copy.srcZ, copy.srcPitch,
            copy.srcHeight},
           copy, false);
  return job;
}

Job fill_job(Word address, Word pitch, Word row_bytes, Word rows) {
  if (row_bytes == 0 || rows == 0) return {};
  return {.operands = {{.value = address, .bytes = ((rows - 1) * pitch) + row_bytes, .written = true}}};
}

void keep_shared(std::vector<Operand>& operands) {
  if (operands.empty()) return;
  Session::get().look([&](const State& state) {
    return std::erase_if(operands, [&](const Operand& operand) { return !state.concerns(operand); });
  });
}

std::vector<Operand> shared_operands(Call& call, const Job& job) {
  std::vector<Operand> shared = job.operands;
  keep_shared(shared);
  std::erase_if(shared, [&](const Operand& operand) { return is_false_alarm(call, job, operand); });
  return shared;
}

void submit_job(Call& call, Job job, Word stream) {
  const int result = call.cuda_result();
  if (is_captured(stream)) return;
  std::vector<Operand> shared = shared_operands(call, job);
  if (shared.empty() && job.kind == Kind::copy && !cuda::is_fault(result)) return;

  Event event = bare_event(call, job.kind);
  event.call.stack = number_of_stack(call, !shared.empty() || result != CUDA_SUCCESS);
  event.result = result;
  event.stream = stream;
  event.operands = std::move(shared);
  event.text = std::move(job.kernel);
  Session::get().submit(event);
  if (job.kind == Kind::launch && result == CUDA_SUCCESS && launches_block()) submit_host_wait(call, stream);
}

void submit_host_wait(Call& call, Word stream) {
  Event event = bare_event(call, Kind::host_waits_for_stream);
  event.result = call.cuda_result();
  event.stream = stream;
  if (cuda::is_fault(event.result) || (event.result == CUDA_SUCCESS && !is_captured(stream)))
    Session::get().submit(event);
}

void note_reuse(const Call& call, Form form, Word value) {
  if (!Session::get().look([&](const State& state) { return state.resources.reach({form, value}).access != nullptr; }))
    return;
  Event event = bare_event(call, Kind::reuse_address);
  event.value = value;
  Session::get().submit(event);
}

}  // namespace glferry::check
