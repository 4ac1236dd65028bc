#pragma once

#include <atomic>
#include <byname/client/detail/argument.hpp>
#include <byname/client/detail/encoded_bytes.hpp>
#include <byname/client/options.hpp>
#include <functional>

// The state of one call, which the client's templates create and its compiled code drives.

namespace byname::detail::remote {

class CallsByName;
class ClientSession;
class Endpoint;
class Target;
class UsageBinding;
struct Attachments;
struct HeldReference;
struct Mailbox;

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

  /// Tells the client's interceptors how the call ended, unless they have been told.
  void report(const Status& outcome) {
    if (on_outcome) std::exchange(on_outcome, nullptr)(outcome);
  }
  std::function<void(const Status&)> on_outcome;
};

/// A call, or one read or write of a stream, from its start until the last future of it has gone.
class PendingCall : public EncodedRequest {
 public:
  using Then = std::function<void(std::shared_ptr<PendingCall>)>;

  /// Ends a call that no other thread has seen.
  void finish(Status outcome);
  /// Shows the status to those who wait, and runs what `then` was given. Only once for each call.
  static void publish(const std::shared_ptr<PendingCall>& call);
  /// The same; but if there is anything to run, it does nothing and returns false.
  bool try_publish();
  /// Runs `done` when the call finishes, or now if it has.
  static void then(const std::shared_ptr<PendingCall>& call, Then done);
  bool finished() const { return (state_.load() & is_finished) != 0; }
  bool has_then() const { return (state_.load() & was_given_then) != 0; }
  /// Does no work for the call.
  void sleep_until_finished() const;

  void* result = nullptr;
  Status status;
  Metadata reply_metadata;

  // These are set before the batcher has the call.

  /// Null for a call that has only its bytes.
  std::shared_ptr<Attachments> attachments;
  /// Stands for the thread, or the run of a callback, that made it.
  std::uint64_t chain = 0;
  /// Whether its caller does nothing but wait for it.
  bool blocking = false;
  /// Whether a thread that waits for it does the batcher's work meanwhile.
  bool attended = false;
  /// Whether a callback made it, so that its reply cannot wait for callbacks to end.
  bool nested = false;
  /// Where such a thread waits.
  std::atomic<Mailbox*> waiter = nullptr;

  // These are the batcher's.

  /// Its label in a pipe; labels grow in the order that calls were made.
  std::uint64_t tag = 0;
  Deadline not_before;
  /// Whether its outcome is decided, though perhaps not yet published.
  bool settled = false;
  bool in_flight = false;
  /// Whether what is in flight under its tag is a question about its method's signature.
  bool resolving = false;
  /// Whether the server has refused the signature that it was encoded for.
  bool stale = false;
  /// Whether it was written with its chain.
  bool chained = false;

 private:
  static constexpr int is_finished = 1;
  static constexpr int was_given_then = 2;

  std::atomic<int> state_ = 0;
  Then then_;
};

template <class R>
struct CallReturning : PendingCall {
  using Stored = std::conditional_t<std::is_void_v<R>, std::monostate, R>;

  CallReturning() { result = std::addressof(value); }
  Stored value = initial_value<Stored>();
};

void wait_for_call(ClientSession& session, const std::shared_ptr<PendingCall>& call);
/// Says that no caller is coming to send the calls that were left for one.
void send_promptly(ClientSession& session);
void cancel_call(ClientSession& session, const std::shared_ptr<PendingCall>& call);

}  // namespace byname::detail::remote
