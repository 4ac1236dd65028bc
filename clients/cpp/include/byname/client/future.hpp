#pragma once

#include <byname/client/detail/pending_call.hpp>

namespace byname {

/// A call in flight. It keeps its client's connection open; dropping it does not cancel the call.
template <class R>
class [[nodiscard]] Future {
 public:
  Future(Future&&) noexcept = default;
  Future& operator=(Future&&) noexcept = default;

  /// Whether the call has ended, so that nothing here would wait.
  bool ready() const { return call_->finished(); }

  /// Waits, then moves the result out or throws the failure as `Error`.
  R get() {
    status().check();
    if constexpr (!std::is_void_v<R>) return std::move(*static_cast<R*>(call_->result));
  }

  /// Waits, and gives the outcome without throwing it.
  const Status& status() const {
    call_->wait();
    return call_->status;
  }

  /// Waits, and gives the headers and trailers that the method added.
  const Metadata& metadata() const {
    call_->wait();
    return call_->reply_metadata;
  }

  /// Runs `done(Future<R>)` on the client's thread when the call ends, or here if it has ended.
  /// A call has at most one. It may start calls, must not throw, and holds up other replies.
  template <class Done>
  void then(Done done) {
    detail::remote::PendingCall::then(
        call_, [done = std::move(done)](std::shared_ptr<detail::remote::PendingCall> call) mutable {
          done(Future(std::move(call), nullptr));
        });
  }

  /// Unless the call has ended, it ends as CANCELLED and the method's stop token fires.
  void cancel() {
    if (!ready()) detail::remote::cancel_call(*session_, call_);
  }

 private:
  friend class detail::remote::Endpoint;

  Future(std::shared_ptr<detail::remote::PendingCall> call,
         std::shared_ptr<detail::remote::ClientSession> session)
      : call_(std::move(call)), session_(std::move(session)) {}

  std::shared_ptr<detail::remote::PendingCall> call_;
  std::shared_ptr<detail::remote::ClientSession> session_;
};

}  // namespace byname
