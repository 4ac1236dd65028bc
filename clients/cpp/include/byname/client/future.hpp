#pragma once

#include <byname/client/detail/pending_call.hpp>

namespace byname {
namespace detail::remote {

/// Defined in <byname/client/await.hpp>.
template <class R, class Token>
struct Awaiting;

}  // namespace detail::remote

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

  /// The object that the call is making. Calls on it, and calls that take it, need not wait for it.
  const R* operator->() const
    requires std::same_as<R, Remote>
  {
    return static_cast<const R*>(call_->result);
  }
  std::add_lvalue_reference_t<const R> operator*() const
    requires std::same_as<R, Remote>
  {
    return *operator->();
  }

  /// Waits, and gives the outcome without throwing it.
  const Status& status() const {
    wait();
    return call_->status;
  }

  /// Waits, and gives the headers and trailers that the method added.
  const Metadata& metadata() const {
    wait();
    return call_->reply_metadata;
  }

  /// Runs `done(Future<R>)` on the client's thread when the call ends, or here if it has ended.
  /// A call has at most one. It may start calls, must not throw, and holds up other replies.
  template <class Done>
  void then(Done done) {
    if (call_->attended && !ready()) detail::remote::send_promptly(*session_);
    detail::remote::PendingCall::then(
        call_, [done = std::move(done)](std::shared_ptr<detail::remote::PendingCall> call) mutable {
          done(Future(std::move(call), nullptr));
        });
  }

  /// With <byname/client/await.hpp>, a future is an Asio operation: `co_await` it, or give it any
  /// completion token. Either takes the place of `then`.
  /// Asio also tries whatever is awaited with a pointer to its own frame, which is no token.
  template <class Token>
    requires(!std::is_convertible_v<Token, const void*>)
  auto operator()(Token&& token) && {
    return detail::remote::Awaiting<R, Token>::start(std::move(*this), token);
  }

  /// Unless the call has ended, it ends as CANCELLED and the method's stop token fires.
  void cancel() {
    if (!ready()) detail::remote::cancel_call(*session_, call_);
  }

 private:
  friend class detail::remote::Endpoint;
  template <class, class>
  friend struct detail::remote::Awaiting;

  Future(std::shared_ptr<detail::remote::PendingCall> call,
         std::shared_ptr<detail::remote::ClientSession> session)
      : call_(std::move(call)), session_(std::move(session)) {}

  void wait() const {
    if (!ready()) detail::remote::wait_for_call(*session_, call_);
  }

  std::shared_ptr<detail::remote::PendingCall> call_;
  std::shared_ptr<detail::remote::ClientSession> session_;
};

}  // namespace byname
