#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "channel/ring.hpp"
#include "support/immovable.hpp"

namespace glferry::detail {

enum class Role : unsigned char { sender, receiver };

/// A ring that two threads share: its lock, its waits, and the guess at who drives each end.
/// It knows nothing of GL or CUDA.
class Turnstile : Immovable {
 public:
  class World : public Ring::Progress {
   public:
    /// Throws if waiting has become pointless.
    virtual void check_alive() const = 0;
    /// For an end that has not been used since it was last moved.
    [[nodiscard]] virtual bool is_tied_to_this_thread(Role role) const = 0;
  };

  struct Ticket {
    int slot;
    std::uint64_t number;
    bool stranded = false;  ///< It is no new frame: release it, and claim again.
  };

  /// An end that this thread used last may have been handed on by reference, so a wait for it gives
  /// another thread this long to turn up.
  static constexpr std::chrono::seconds self_wait_grace{1};

  Turnstile(int slots, Policy policy, const World& world) : ring_(slots, policy), world_(world) {}

  /// Nothing if the time ran out or the channel is closed.
  [[nodiscard]] std::optional<Ticket> claim(Role role, std::optional<Timeout> timeout);
  void publish(int slot) {
    change([&] { ring_.publish(slot); });
  }
  void release(int slot) {
    change([&] { ring_.release(slot); });
  }
  void put_back(int slot) {
    change([&] { ring_.put_back(slot); });
  }
  void strand(Role role, int slot) {
    change([&] {
      stranded_by_ = role;
      ring_.strand(slot);
    });
  }
  void close() {
    change([&] { ring_.close(); });
  }

  [[nodiscard]] bool closed_for(Role role) const;
  void forget_thread(Role role);
  /// From the thread that drives that end. `check` runs without the lock.
  void while_waiting(Role role, std::function<void()> check);

 private:
  template <class Change>
  void change(const Change& apply) {
    {
      const std::scoped_lock lock(mutex_);
      apply();
    }
    changed_.notify_all();
  }

  [[nodiscard]] bool peer_is_this_thread(Role role) const;
  void check_not_waiting_on_self(Role role) const;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Ring ring_;
  const World& world_;
  std::optional<Role> stranded_by_;
  std::array<std::optional<std::thread::id>, 2> threads_;
  std::array<std::function<void()>, 2> checks_;
};

}  // namespace glferry::detail
