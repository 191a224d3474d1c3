// The rules that only give advice.
#include <fmt/core.h>

#include "rules/rules.hpp"

namespace glferry::check {
namespace {

/// How often a thing must happen to be a habit.
constexpr Word habit = 4;
constexpr Word frames_left_mapped = 3;

void judge_new_registration(Hearing& hearing) {
  const State& state = hearing.state;
  const Event& event = hearing.event;
  const std::span<const Word> others = state.resources.of_object(event.gl_group, event.object);
  if (others.size() + 1 >= habit) {
    hearing.report(RuleId::leak, Severity::advice, event.object,
                   "It is registered again and again, and its earlier registrations are still alive.",
                   state.resources.at(others.front()).registered);
  } else if (state.orphans >= habit) {
    hearing.report(RuleId::leak, Severity::advice, event.object,
                   "Objects are registered while the registrations of deleted ones are still alive.");
  }
  const auto brief = state.brief_registrations.find({event.call.stack, event.object.name});
  if (brief != state.brief_registrations.end() && brief->second + 1 >= habit) {
    hearing.report(RuleId::slow_pattern, Severity::advice, event.object,
                   "It is registered anew for each map, which costs more than the map.");
  }
}

void judge_map_run(Hearing& hearing) {
  const MapRun& run = hearing.state.map_run;
  if (!run.goes_on_with(hearing.event) || run.handles.size() + 1 != MapRun::long_run || run.long_runs + 1 < habit)
    return;

  hearing.report(RuleId::slow_pattern, Severity::advice, hearing.first_object(),
                 "Several map calls follow each other with no GL work between them. One call could map them all.",
                 run.first);
}

void judge_upload(Hearing& hearing, const Resource& resource) {
  if (resource.uploads + 1 < habit || resource.maps == resource.maps_at_last_upload) return;
  hearing.report(RuleId::slow_pattern, Severity::advice, resource.object,
                 "CUDA fills this pixel buffer and GL copies it into a texture, which CUDA could write directly.",
                 resource.mapping.call);
}

void report_left_mapped(Hearing& hearing, const Resource& resource, const char* message) {
  hearing.report(RuleId::left_mapped, Severity::advice, resource.object, message).call = resource.mapping.call;
}

// A ring's slot also waits through frames while it is mapped, but CUDA fills it in one, and others are unmapped.
void judge_frame(Hearing& hearing, const Resource& resource) {
  const State& state = hearing.state;
  const Mapping& mapping = resource.mapping;
  const bool is_old = state.frames + 1 - mapping.first_frame >= frames_left_mapped;
  if (resource.mapped && (mapping.frames_worked >= frames_left_mapped || (is_old && state.unmaps == 0)))
    report_left_mapped(hearing, resource, "It stays mapped from frame to frame.");
}

// Many buffers that are all in use are no leak. One that was used and then replaced by a newer one is.
void judge_exit(Hearing& hearing) {
  const State& state = hearing.state;
  if (state.fault != 0) return;
  std::map<std::uint32_t, Word> abandoned;
  for (const auto& [serial, resource] : state.resources.all()) {
    if (resource.mapped) report_left_mapped(hearing, resource, "It is still mapped when the program ends.");
    if (resource.ended || resource.deleted || resource.maps == 0 || resource.registrations_at_last_map != serial)
      continue;
    if (state.resources.of_object(resource.gl_group, resource.object).size() >= habit) continue;
    if (++abandoned[resource.registered.stack] != habit + 1) continue;
    hearing
        .report(RuleId::leak, Severity::advice, resource.object,
                "One object after another is registered here, used until the next, and never unregistered.")
        .call = resource.registered;
  }
}

}  // namespace

void judge_habits(Hearing& hearing) {
  const State& state = hearing.state;
  const Event& event = hearing.event;
  if (event.kind == Kind::obsolete_call || event.kind == Kind::select_context) {
    Finding& finding = hearing.report(RuleId::obsolete_call, Severity::advice, {}, "This call is deprecated.");
    if (event.result != 0) finding.message += fmt::format(" It returned {}.", describe_result(event.result));
    // In the static runtime it is no symbol that could be replaced, and all that it does is choose a context.
    if (event.kind == Kind::select_context) finding.required_entry = "cudaGLSetGLDevice";
  }
  if (event.result != 0) return;
  switch (event.kind) {
    case Kind::register_object: judge_new_registration(hearing); break;
    case Kind::map: judge_map_run(hearing); break;
    case Kind::exit: judge_exit(hearing); break;
    case Kind::swap:
      for (const Word serial : state.mapped) judge_frame(hearing, state.resources.at(serial));
      break;
    case Kind::gl_use:
      for (const Word serial : state.resources.of_object(event.gl_group, event.object))
        judge_frame(hearing, state.resources.at(serial));
      break;
    case Kind::gl_upload:
      for (const Word serial : state.resources.of_object(event.gl_group, event.object))
        judge_upload(hearing, state.resources.at(serial));
      break;
    default: break;
  }
}

}  // namespace glferry::check
