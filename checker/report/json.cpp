#include <nlohmann/json.hpp>

#include "report/report.hpp"
#include "rules/gl_names.hpp"
#include "rules/table.hpp"

namespace glferry::check {
namespace {

using nlohmann::json;

constexpr int format_version = 1;

template <class T>
json or_null(const T& value) {
  return value != T{} ? json(value) : json();
}

json json_of(const GlObject& object) {
  if (object.kind == ObjectKind::foreign) return nullptr;
  json entry;
  entry["kind"] = name_of(object.kind);
  entry["name"] = object.name;
  entry["label"] = or_null(object.label);
  if (object.kind == ObjectKind::buffer) {
    entry["bytes"] = object.bytes;
    return entry;
  }
  entry["width"] = object.width;
  entry["height"] = object.height;
  entry["depth"] = std::max(object.depth, 1);
  entry["format"] = object.format != 0 ? json(format_name(object.format)) : json();
  return entry;
}

json json_of(const Place& place) {
  if (place.function.empty()) return nullptr;
  const Frame* source = place.source();
  json entry;
  entry["function"] = place.function;
  entry["file"] = source != nullptr ? json(source->file) : json();
  entry["line"] = source != nullptr ? json(source->line) : json();
  json& stack = entry["stack"] = json::array();
  for (const Frame& frame : place.frames) {
    json& item = stack.emplace_back();
    item["module"] = or_null(frame.module);
    item["offset"] = or_null(frame.offset);
    item["function"] = or_null(frame.function);
    item["file"] = or_null(frame.file);
    item["line"] = or_null(frame.line);
  }
  return entry;
}

}  // namespace

std::string as_json(const Report& report) {
  json whole;
  whole["version"] = format_version;
  whole["checked"] = report.interop_calls > 0;
  whole["interop_calls"] = report.interop_calls;
  whole["suppressed"] = report.suppressed;
  whole["notes"] = report.notes;
  json& findings = whole["findings"] = json::array();
  for (const Entry& entry : report.entries) {
    json& item = findings.emplace_back();
    const Rule* rule = find_rule(entry.finding.rule);
    item["rule"] = entry.finding.rule;
    item["severity"] = name_of(entry.finding.severity);
    item["message"] = entry.finding.message;
    item["count"] = entry.count;
    item["object"] = json_of(entry.finding.object);
    item["call"] = json_of(entry.call);
    item["earlier"] = json_of(entry.earlier);
    item["fix"] = rule != nullptr ? rule->fix : "";
  }
  return whole.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace glferry::check
