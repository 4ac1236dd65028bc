#pragma once

#include <atomic>
#include <byname/client/detail/argument.hpp>
#include <byname/client/detail/encoded_bytes.hpp>
#include <byname/client/options.hpp>
#include <functional>

// The state of one call, which the client's templates create and its compiled code drives.

namespace byname::detail::remote {

class UsageBinding;
class ClientSession;
class Endpoint;
class Target;

using Deadline = CallOptions::Clock::time_point;
inline constexpr Deadline no_deadline = Deadline::max();

/// Which of its streams a caller expects a method to have.
enum class Form : std::uint8_t { unary, reads_stream, writes_stream };

/// Paces the attempts at a call that finds no server to start it.
class Backoff {
 public:
  /// When to try again; nothing once that would be past the patience or the deadline.
  std::optional<Deadline> next(std::chrono::nanoseconds patience, Deadline deadline,
                               bool overloaded);

 private:
  Deadline first_failure_;
  int failures_ = 0;
};

/// All that it takes to send a call, or to send it again.
struct EncodedRequest {
  std::shared_ptr<Target> target;
  /// The signature that `bytes` was encoded for.
  std::shared_ptr<const UsageBinding> binding;
  std::shared_ptr<const CallOptions> options;
  EncodedBytes bytes;
  Deadline deadline = no_deadline;
  Backoff backoff;
  int rebinds = 0;
};

/// A unary call from its start until the last future of it has gone.
class PendingCall : public EncodedRequest {
 public:
  using Callback = std::function<void(std::shared_ptr<PendingCall>)>;

  /// Publishes the outcome, wakes waiters and runs the callback. Only once for each call.
  static void finish(const std::shared_ptr<PendingCall>& call, Status outcome);
  /// Runs `callback` when the call finishes, or now if it has.
  static void then(const std::shared_ptr<PendingCall>& call, Callback callback);
  bool finished() const { return (state_.load(std::memory_order_acquire) & is_finished) != 0; }
  void wait() const;

  void* result = nullptr;
  Status status;
  Metadata reply_metadata;
  /// Its label in a pipe; labels grow in the order that calls were made.
  std::uint64_t tag = 0;
  /// Whether its caller does nothing but wait for it.
  bool blocking = false;

 private:
  static constexpr int is_finished = 1;
  static constexpr int has_callback = 2;

  std::atomic<int> state_ = 0;
  Callback callback_;
};

template <class R>
struct CallReturning : PendingCall {
  using Stored = std::conditional_t<std::is_void_v<R>, std::monostate, R>;

  CallReturning() { result = std::addressof(value); }
  Stored value = initial_value<Stored>();
};

void cancel_call(ClientSession& session, const std::shared_ptr<PendingCall>& call);

}  // namespace byname::detail::remote
