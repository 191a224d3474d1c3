#pragma once

#include "transport/transport.hpp"

namespace glferry::detail {

/// The ordering that the registered and staged transports have in common. In a channel their GL
/// steps work on a stream of the lane's own, which events tie to the program's.
class EventLane : public Lane {
 public:
  explicit EventLane(ComputeDevice& device)
      : device_(device), lent_(device.create_event()), returned_(device.create_event()) {}
  ~EventLane() override;

  void gl_release(const Batch& batch) final;
  void compute_acquire(const Batch& batch, NativeStream stream) final;
  [[nodiscard]] bool finished(Side side) const final { return (side == Side::gl ? lent_ : returned_)->passed(); }

 protected:
  /// On the GL thread: makes the objects ready for work that follows on `stream`.
  virtual void lend(const Batch& batch, NativeStream stream) = 0;

  /// The scope's stream, or the lane's own behind the compute device's last release.
  [[nodiscard]] NativeStream stream_after_return(const Batch& batch);
  void mark_returned(NativeStream stream) { returned_->record(stream); }
  void wait_for_return() const { returned_->wait(); }
  void wait_until_idle() const;

 private:
  [[nodiscard]] NativeStream own_stream();

  ComputeDevice& device_;
  std::optional<OwnedStream> own_stream_;
  std::unique_ptr<Event> lent_;
  std::unique_ptr<Event> returned_;
};

}  // namespace glferry::detail
