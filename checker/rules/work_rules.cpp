// The rules for kernels and copies.
#include <fmt/core.h>

#include <algorithm>

#include "rules/rules.hpp"

namespace glferry::check {
namespace {

std::string describe_stream(const State& state, Word stream) {
  if (stream == legacy_stream) return "the default stream";
  if ((stream & per_thread_stream) != 0) return "a per-thread default stream";
  return fmt::format("the {}stream {:#x}", state.order.is_blocking(stream) ? "" : "non-blocking ", stream);
}

std::string describe_work(const std::string& kernel) { return kernel.empty() ? "A copy" : "Kernel " + kernel; }

/// The start of a sentence, up to the object.
std::string describe_use(const Event& event, const Operand& operand) {
  if (event.kind == Kind::create_surface) return "A surface object is made over it";
  if (event.kind == Kind::create_texture) return "A texture object is made over it";
  if (event.kind == Kind::copy) return operand.written ? "A copy writes to it" : "A copy reads from it";
  if (operand.form == Form::address_or_end) {
    return fmt::format("Kernel {} gets its address, unless parameter {} is the end of the memory before it,",
                       event.text, operand.parameter);
  }
  if (operand.form == Form::address_in_structure)
    return fmt::format("Kernel {} gets its address inside parameter {}", event.text, operand.parameter);
  return fmt::format("Kernel {} gets {} as parameter {}", event.text,
                     operand.form == Form::address ? "its address" : "the number of its surface or texture object",
                     operand.parameter);
}

bool has_mapped_operand(const Hearing& hearing, auto&& counts) {
  return std::ranges::any_of(hearing.event.operands, [&](const Operand& operand) {
    const Reached reached = hearing.state.resources.reach(operand);
    return reached && reached.resource->mapped && counts(operand);
  });
}

void judge_handle(Hearing& hearing, const Operand& operand, const Resource& resource) {
  const bool whole = operand.form == Form::address;
  // A structure may well hold the handle beside the pointer.
  if (!whole && has_mapped_operand(hearing, [](const Operand& /*any*/) { return true; })) return;
  const Event& event = hearing.event;
  hearing.report(RuleId::handle_as_pointer, error_if(whole), resource.object,
                 event.kind == Kind::launch
                     ? fmt::format("Kernel {} gets the resource handle {} parameter {}. That is a host address.",
                                   event.text, whole ? "as" : "inside", operand.parameter)
                     : "The resource handle is given as a device address.",
                 resource.registered);
}

void judge_stale(Hearing& hearing, const Operand& operand, const Reached& reached, bool certain) {
  const Resource& resource = *reached.resource;
  if (operand.form == Form::view || operand.form == Form::untyped_view) {
    // A small number that was never seen as a surface is more likely a count: beside a live surface, or after a
    // mapping whose kernels may have had the surface inside a structure.
    if (reached.access->parameter == 0)
      certain &= !resource.mapping.had_launches &&
                 !has_mapped_operand(hearing, [&](const Operand& other) { return other.form == operand.form; });
    if (!certain && operand.form == Form::untyped_view && reached.access->parameter != 0) return;
  }
  hearing.report(RuleId::stale_pointer, error_if(certain), resource.object,
                 fmt::format("{} after it was {}.", describe_use(hearing.event, operand),
                             resource.ended ? "unregistered" : "unmapped"),
                 resource.ended ? resource.ended : resource.unmapped);
}

void judge_bounds(Hearing& hearing, const Operand& operand, const Reached& reached) {
  const Access& access = *reached.access;
  const Resource& resource = *reached.resource;
  if (operand.form == Form::address && operand.bytes > access.bytes - (operand.value - access.start)) {
    hearing.report(
        RuleId::out_of_bounds, Severity::error, resource.object,
        fmt::format("{}, for {} bytes from offset {}, but {} are mapped.", describe_use(hearing.event, operand),
                    operand.bytes, operand.value - access.start, access.bytes),
        resource.mapping.call);
  } else if (operand.form == Form::array && access.bytes != 0 &&
             (operand.bytes > access.bytes || operand.rows > access.rows)) {
    hearing.report(
        RuleId::out_of_bounds, Severity::error, resource.object,
        fmt::format("{}, up to {} rows of {} bytes, but it has {} rows of {} bytes.",
                    describe_use(hearing.event, operand), operand.rows, operand.bytes, access.rows, access.bytes),
        resource.mapping.call);
  }
}

void judge_flags(Hearing& hearing, const Operand& operand, const Resource& resource) {
  if (operand.written && resource.is_read_only()) {
    hearing.report(RuleId::access_flags, Severity::error, resource.object, "A copy writes to it, but it is read-only.",
                   resource.flags_set ? resource.flags_set : resource.registered);
  }
  if (hearing.event.kind == Kind::create_surface && resource.object.kind != ObjectKind::foreign &&
      (resource.register_flags & cuda::surface_load_store) == 0) {
    hearing.report(RuleId::access_flags, Severity::error, resource.object,
                   "A surface object is made over it, but it was registered without "
                   "cudaGraphicsRegisterFlagsSurfaceLoadStore.",
                   resource.registered);
  }
}

void judge_start_of_work(Hearing& hearing, const Operand& operand, const Resource& resource, bool certain) {
  const Event& event = hearing.event;
  const Mapping& mapping = resource.mapping;
  if ((event.kind != Kind::launch && event.kind != Kind::copy) || event.result != 0) return;
  if (!certain && operand.form != Form::address_in_structure) return;
  if (!hearing.state.order.precedes(mapping.tick, event.stream)) {
    hearing.report(
        RuleId::unordered_stream, error_if(certain && mapping.gl_was_busy), resource.object,
        fmt::format("{} uses it in {}, which does not wait for the map in {}. It may start before GL is done.",
                    describe_work(event.text), describe_stream(hearing.state, event.stream),
                    describe_stream(hearing.state, mapping.stream)),
        mapping.call);
  }
  if (operand.form == Form::address && !mapping.located) {
    hearing.report(
        RuleId::stale_pointer, Severity::advice, resource.object,
        describe_use(event, operand) + ", by a pointer from an earlier mapping. CUDA may move the buffer at each map.",
        mapping.call);
  }
}

std::string list_kernels(const std::vector<Launch>& launches) {
  std::vector<std::string> names;
  std::string text;
  for (const Launch& launch : launches) {
    if (std::ranges::find(names, launch.kernel) != names.end()) continue;
    text += (names.empty() ? "" : ", ") + launch.kernel;
    names.push_back(launch.kernel);
  }
  return names.size() == 1 ? "kernel " + text : "one of the kernels " + text;
}

void judge_overrun(Hearing& hearing, const std::vector<Launch>& suspects) {
  const auto shared = [&](const Launch& launch) { return hearing.state.resources.find(launch.serial); };
  const auto culprit = std::ranges::find_if(suspects, shared);
  if (culprit == suspects.end() || std::ranges::any_of(suspects, &Launch::had_bad_operand)) return;
  const Resource& resource = *shared(*culprit);
  hearing
      .report(RuleId::out_of_bounds, error_if(std::ranges::all_of(suspects, shared)), resource.object,
              fmt::format("Kernel {} got it and may have gone past its end: {} made an illegal memory access.",
                          culprit->kernel, list_kernels(suspects)),
              resource.mapping.call)
      .call = culprit->call;
}

}  // namespace

void judge_operands(Hearing& hearing) {
  const Resources& resources = hearing.state.resources;
  for (const Operand& operand : hearing.event.operands) {
    const Reached reached = resources.reach(operand);
    if (!reached) {
      if (const Resource* resource = resources.live(operand.value)) judge_handle(hearing, operand, *resource);
      continue;
    }
    const bool certain = State::is_certain(operand, *reached.access, hearing.event.text);
    if (reached.resource->mapped) {
      judge_bounds(hearing, operand, reached);
      judge_flags(hearing, operand, *reached.resource);
      judge_start_of_work(hearing, operand, *reached.resource, certain);
    } else {
      judge_stale(hearing, operand, reached, certain);
    }
  }
}

void judge_end_of_work(Hearing& hearing) {
  const State& state = hearing.state;
  const Event& unmap = hearing.event;
  for (const Word handle : unmap.handles) {
    const Resource* resource = state.resources.live(handle);
    if (resource == nullptr || !resource->mapped) continue;
    for (const Work& work : resource->mapping.work) {
      if (state.order.precedes(work.tick, unmap.stream)) continue;
      hearing.report(RuleId::unordered_stream, error_if(work.certain), resource->object,
                     fmt::format("{} uses it in {}, and the unmap in {} does not wait for that. GL may read old data.",
                                 describe_work(work.kernel), describe_stream(state, work.stream),
                                 describe_stream(state, unmap.stream)),
                     work.call);
    }
  }
  for (const Launch& launch : state.refused) {
    const Resource* resource = state.resources.find(launch.serial);
    hearing
        .report(RuleId::launch_failed, error_if(launch.during_mapping),
                resource != nullptr ? resource->object : GlObject{},
                fmt::format("Kernel {} did not run: its launch returned {}. The program went on.", launch.kernel,
                            describe_result(launch.result)),
                resource != nullptr ? resource->mapping.call : CallSite{})
        .call = launch.call;
  }
}

void judge_fault(Hearing& hearing) {
  const State& state = hearing.state;
  const Event& event = hearing.event;
  const std::vector<Launch> suspects = state.fault != 0 ? state.suspects : state.find_suspects(event);
  if (state.fault == 0 && event.kind == Kind::launch) judge_operands(hearing);
  if (state.fault == 0 && event.result == cuda::illegal_address) judge_overrun(hearing, suspects);
  if (!is_interop(event.kind) || state.fault_met_interop) return;

  hearing.report(RuleId::earlier_fault, Severity::error, hearing.first_object(),
                 fmt::format("The call returned {} and is not to blame: {} faulted before it.",
                             describe_result(event.result), suspects.empty() ? "a kernel" : list_kernels(suspects)),
                 suspects.empty() ? CallSite{} : suspects.front().call);
}

}  // namespace glferry::check
