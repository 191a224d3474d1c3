#include "platform/process.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <set>
#include <utility>

namespace glferry::detail {
namespace {

std::atomic<bool> exiting{false};
std::shared_mutex exit_delays;

// Guarded by `exit_delays`. Never freed, since it is needed during exit.
std::set<const ExitHook*>& exit_hooks() {
  static auto* const hooks = new std::set<const ExitHook*>;
  return *hooks;
}

}  // namespace

void watch_for_exit() {
  std::atexit([] {
    const std::scoped_lock lock(exit_delays);
    for (const ExitHook* hook : std::exchange(exit_hooks(), {})) hook->run();
    exiting = true;
  });
}

ExitHook::ExitHook(std::function<void()> action) : action_(std::move(action)) {
  const std::scoped_lock lock(exit_delays);
  exit_hooks().insert(this);
}

ExitHook::~ExitHook() {
  const std::scoped_lock lock(exit_delays);
  exit_hooks().erase(this);
}

ExitDelay::ExitDelay() : lock_(exit_delays) {}

bool process_is_exiting() noexcept { return exiting; }

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::size_t physical_memory_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

bool is_mapped(const void* begin, std::size_t bytes) {
  const std::size_t into_page =
      reinterpret_cast<std::uintptr_t>(begin) % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  // This does nothing on Linux but fail at a hole.
  return msync(const_cast<char*>(static_cast<const char*>(begin) - into_page), into_page + bytes, MS_ASYNC) == 0;
}

long process_id() { return getpid(); }

Library Library::load(const char* file) { return Library(dlopen(file, RTLD_LAZY | RTLD_LOCAL)); }

Library Library::if_loaded(const char* file) { return Library(dlopen(file, RTLD_LAZY | RTLD_NOLOAD)); }

void* Library::address(const char* name) const { return handle_ != nullptr ? dlsym(handle_, name) : nullptr; }

OsHandle::~OsHandle() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace glferry::detail
