#include "channel/turnstile.hpp"

#include <algorithm>

#include "support/backoff.hpp"
#include "support/failure.hpp"

namespace glferry::detail {
namespace {

/// A fault has no one to announce it, so a sleeper looks this often.
constexpr Timeout longest_sleep = std::chrono::milliseconds(50);

std::size_t index_of(Role role) { return static_cast<std::size_t>(role); }

Failure self_wait(Role role) {
  const char* move_it = "If another thread drives the other end, give it that end with std::move.";
  if (role == Role::sender) {
    return {ErrorCode::self_wait, "Every slot is sent or held, and this thread is the one that receives.",
            std::string("Receive and release a frame first, or use try_send. ") + move_it};
  }
  return {ErrorCode::self_wait, "No frame has been sent, and this thread is the one that sends.",
          std::string("Send a frame first, or use try_receive. ") + move_it};
}

}  // namespace

std::optional<Turnstile::Ticket> Turnstile::claim(Role role, std::optional<Timeout> timeout) {
  std::unique_lock lock(mutex_);
  threads_.at(index_of(role)) = std::this_thread::get_id();
  if (role == Role::sender && ring_.writing()) {
    throw Failure(ErrorCode::in_use, "An earlier outgoing frame is still open.", "Send or destroy that frame first.");
  }
  Timeout next_check = longest_sleep;
  for (const Backoff backoff;;) {
    if (const int slot = stranded_by_ == role ? ring_.take_stranded() : -1; slot >= 0) return Ticket{slot, 0, true};
    world_.check_alive();
    const Ring::Claim claim = role == Role::sender ? ring_.begin_write(world_) : ring_.begin_read(world_);
    if (claim.outcome == Ring::Outcome::granted) return Ticket{claim.slot, ring_.number(claim.slot)};
    const Timeout left = timeout ? *timeout - Timeout(backoff.elapsed()) : longest_sleep;
    const bool time_is_left = left > Timeout::zero();  // False for NaN too.
    if (claim.outcome == Ring::Outcome::closed || !time_is_left) return std::nullopt;

    if (const auto& check = checks_.at(index_of(role)); check && backoff.elapsed() >= next_check) {
      lock.unlock();
      check();
      lock.lock();
      next_check = backoff.elapsed() + longest_sleep;
    } else if (claim.outcome == Ring::Outcome::wait_for_gpu) {
      lock.unlock();
      backoff.pause();
      lock.lock();
    } else {
      if (!timeout && backoff.elapsed() > self_wait_grace) check_not_waiting_on_self(role);
      changed_.wait_for(lock, std::min(left, longest_sleep));
    }
  }
}

void Turnstile::check_not_waiting_on_self(Role role) const {
  if (role == Role::receiver && ring_.all_held() && world_.is_tied_to_this_thread(role)) {
    throw Failure(ErrorCode::self_wait, "The receiver holds every slot, so nothing can be sent.",
                  "Release a frame first, or give the channel more slots.");
  }
  if (peer_is_this_thread(role)) throw self_wait(role);
}

bool Turnstile::peer_is_this_thread(Role role) const {
  const Role peer = role == Role::sender ? Role::receiver : Role::sender;
  const auto& thread = threads_.at(index_of(peer));
  return thread ? *thread == std::this_thread::get_id() : world_.is_tied_to_this_thread(peer);
}

bool Turnstile::closed_for(Role role) const {
  const std::scoped_lock lock(mutex_);
  return role == Role::sender ? ring_.closed() : ring_.drained();
}

void Turnstile::while_waiting(Role role, std::function<void()> check) { checks_.at(index_of(role)) = std::move(check); }

void Turnstile::forget_thread(Role role) {
  const std::scoped_lock lock(mutex_);
  threads_.at(index_of(role)).reset();
}

}  // namespace glferry::detail
