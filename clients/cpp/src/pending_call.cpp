#include <byname/client/detail/pending_call.hpp>

namespace byname::detail::remote {

void PendingCall::finish(Status outcome) {
  status = std::move(outcome);
  bytes.clear();
  report(status);
  state_.store(is_finished, std::memory_order_release);
}

void PendingCall::publish(const std::shared_ptr<PendingCall>& call) {
  const int before = call->state_.fetch_or(is_finished);
  call->state_.notify_all();
  if ((before & was_given_then) != 0) std::exchange(call->then_, nullptr)(call);
}

bool PendingCall::try_publish() {
  int expected = 0;
  if (!state_.compare_exchange_strong(expected, is_finished)) return false;
  state_.notify_all();
  return true;
}

void PendingCall::then(const std::shared_ptr<PendingCall>& call, Then done) {
  call->then_ = std::move(done);
  const int before = call->state_.fetch_or(was_given_then);
  if ((before & is_finished) != 0) std::exchange(call->then_, nullptr)(call);
}

void PendingCall::sleep_until_finished() const {
  for (int state = state_.load(); (state & is_finished) == 0; state = state_.load()) {
    state_.wait(state);
  }
}

}  // namespace byname::detail::remote
