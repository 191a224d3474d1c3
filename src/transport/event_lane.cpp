#include "transport/event_lane.hpp"

#include "support/failure.hpp"

namespace glferry::detail {

EventLane::~EventLane() {
  caught([this] { wait_until_idle(); });
}

void EventLane::gl_release(const Batch& batch) {
  if (batch.scope_stream) {
    lend(batch, *batch.scope_stream);
    return;
  }
  lend(batch, own_stream());
  lent_->record(own_stream());
}

void EventLane::compute_acquire(const Batch& batch, NativeStream stream) {
  if (batch.scope_stream) return;
  lent_->hold(stream);
  returned_->hold(stream);
}

NativeStream EventLane::stream_after_return(const Batch& batch) {
  if (batch.scope_stream) return *batch.scope_stream;
  returned_->hold(own_stream());
  return own_stream();
}

void EventLane::wait_until_idle() const {
  returned_->wait();
  lent_->wait();
}

NativeStream EventLane::own_stream() {
  if (!own_stream_) own_stream_ = device_.create_stream();
  return own_stream_->get();
}

}  // namespace glferry::detail
