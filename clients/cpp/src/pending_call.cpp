#include <byname/client/detail/pending_call.hpp>

#include "batcher.hpp"

namespace byname::detail::remote {

void PendingCall::finish(const std::shared_ptr<PendingCall>& call, Status outcome) {
  call->status = std::move(outcome);
  call->bytes.clear();
  const int before = call->state_.fetch_or(is_finished);
  call->state_.notify_all();
  if ((before & has_callback) != 0) std::exchange(call->callback_, nullptr)(call);
}

void PendingCall::then(const std::shared_ptr<PendingCall>& call, Callback callback) {
  call->callback_ = std::move(callback);
  const int before = call->state_.fetch_or(has_callback);
  if ((before & is_finished) != 0) std::exchange(call->callback_, nullptr)(call);
}

void PendingCall::wait() const {
  for (int state = state_.load(); (state & is_finished) == 0; state = state_.load()) {
    if (Batcher::on_own_thread()) {
      throw Error(Code::failed_precondition,
                  "a callback cannot wait for a future, as no reply could arrive; use then()");
    }
    state_.wait(state);
  }
}

}  // namespace byname::detail::remote
