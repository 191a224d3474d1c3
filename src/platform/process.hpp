#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <shared_mutex>
#include <string>

#include "support/immovable.hpp"

namespace glferry::detail {

/// Call it after starting a driver. Exit handlers run in reverse, so `process_is_exiting` turns
/// true before that driver tears itself down.
void watch_for_exit();

/// Once this is true no driver may be called, and the OS takes back what is left.
[[nodiscard]] bool process_is_exiting() noexcept;

/// Runs at exit if it is still alive then, while the drivers can still be called.
class ExitHook : Immovable {
 public:
  explicit ExitHook(std::function<void()> action);
  ~ExitHook();

  void run() const { action_(); }

 private:
  std::function<void()> action_;
};

/// While it lives, exit does not go on to tear drivers down. For our own threads' driver calls.
class ExitDelay {
 public:
  ExitDelay();

 private:
  std::shared_lock<std::shared_mutex> lock_;
};

/// Nothing if the variable is unset or empty.
[[nodiscard]] std::optional<std::string> environment_variable(const char* name);

[[nodiscard]] std::size_t physical_memory_bytes();
/// Whether every page of the range belongs to this process.
[[nodiscard]] bool is_mapped(const void* begin, std::size_t bytes);
[[nodiscard]] long process_id();

/// A shared library that stays loaded for good: drivers do not survive unloading.
class Library {
 public:
  static Library load(const char* file);
  static Library if_loaded(const char* file);

  explicit operator bool() const noexcept { return handle_ != nullptr; }

  /// Null if the library or the function is missing.
  template <class Function>
  [[nodiscard]] Function find(const char* name) const {
    return reinterpret_cast<Function>(address(name));
  }

 private:
  explicit Library(void* handle) : handle_(handle) {}
  [[nodiscard]] void* address(const char* name) const;

  void* handle_;
};

/// An exported memory object or semaphore. An import that succeeds takes it over.
class OsHandle {
 public:
  explicit OsHandle(int descriptor) noexcept : descriptor_(descriptor) {}
  OsHandle(const OsHandle&) = delete;
  OsHandle& operator=(const OsHandle&) = delete;
  ~OsHandle();

  [[nodiscard]] int get() const noexcept { return descriptor_; }
  void mark_imported() noexcept { descriptor_ = -1; }

 private:
  int descriptor_;
};

}  // namespace glferry::detail
