#include "intercept/session.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "intercept/gl_context.hpp"
#include "intercept/stacks.hpp"
#include "rules/rules.hpp"

namespace glferry::check {
namespace {

struct Settings {
  std::string folder;
  bool records = std::getenv(record_variable) != nullptr;

  Settings() {
    if (const char* text = std::getenv(folder_variable)) folder = text;
  }
};

const Settings& settings() {
  static const Settings& read = *new Settings;
  return read;
}

// Before the program can change its environment.
[[gnu::constructor]] void read_settings() { settings(); }

[[gnu::destructor]] void note_exit() {
  if (!Call::is_running() && Session::get().has_registered())
    Session::get().submit({.kind = Kind::exit, .call = {"exit"}});
}

Counters* map_counters(const std::string& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return nullptr;
  void* memory = posix_fallocate(file, 0, sizeof(Counters)) == 0
                     ? mmap(nullptr, sizeof(Counters), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  close(file);
  return memory != MAP_FAILED ? static_cast<Counters*>(memory) : nullptr;
}

}  // namespace

Session& Session::get() { return per_process<Session>(); }

// A process that outlives the command finds no folder, and counts for nobody.
Counters& Session::counters() {
  if (counters_ != nullptr) return *counters_;
  std::string path = settings().folder + "/" + std::to_string(getpid()) + "-XXXXXX";
  if (const int file = settings().folder.empty() ? -1 : mkostemp(path.data(), O_CLOEXEC); file >= 0) {
    close(file);
    path_ = path;
    counters_ = map_counters(path + counters_suffix);
  }
  if (counters_ == nullptr) counters_ = new Counters();
  return *counters_;
}

// No descriptor stays open, since a program may close or reuse those that it does not know.
bool Session::append(const std::string& record) {
  counters();
  const int file = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return false;
  const bool is_whole = ::write(file, record.data(), record.size()) == std::ssize(record);
  if (!is_whole) path_.clear();
  close(file);
  return is_whole;
}

void Session::write(const std::string& record) {
  const std::scoped_lock lock(mutex_);
  append(record);
}

void Session::count(Word Counters::* counter) {
  const std::scoped_lock lock(mutex_);
  ++(counters().*counter);
}

void Session::keep(const Finding& finding) {
  Finding::Key key = finding.key();
  // Labels without end must not crowd out other places.
  if (kept_.size() >= Counters::most_findings / 2 && !kept_.contains(key)) std::get<3>(key).clear();
  auto found = kept_.find(key);
  if (found == kept_.end()) {
    if (kept_.size() == Counters::most_findings || !append(to_record("finding", finding))) {
      ++counters().findings_not_kept;
      return;
    }
    found = kept_.emplace(key, kept_.size()).first;
  }
  ++counters().repeats[found->second];
}

void Session::submit(const Event& event) {
  const std::scoped_lock lock(mutex_);
  if (settings().records) append(to_record("event", event));
  if (is_interop(event.kind)) ++counters().interop_calls;
  for (const Finding& finding : judge(state_, event)) keep(finding);
  state_.apply(event);
  has_registered_.store(state_.resources.live_count() > 0, std::memory_order_relaxed);
  has_mapped_.store(!state_.mapped.empty(), std::memory_order_relaxed);
}

Event bare_event(const Call& call, Kind kind) {
  const GlContext* context = current_gl_context();
  return {.kind = kind, .call = {std::string(call.name())}, .gl_group = context != nullptr ? context->group : 0};
}

Event event_of(const Call& call, Kind kind) {
  Event event = bare_event(call, kind);
  event.call.stack = number_of_stack(call, true);
  return event;
}

}  // namespace glferry::check
