#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "retrying_connection.hpp"

namespace byname::detail::remote {

using CallQueue = std::deque<std::shared_ptr<PendingCall>>;

/// One `Dispatcher.Pipe` stream and the calls that were written to it. Used from one thread.
class BatchPipe {
 public:
  /// Takes each call that was written, exactly once, with its reply.
  using Answer = FunctionRef<void(const std::shared_ptr<PendingCall>&, const v1::CallReply&)>;

  /// Past this, a call may exceed the server's limit on a message, which would end its stream.
  static constexpr std::size_t largest_shared_call = (4U << 20U) - (64U << 10U);

  BatchPipe(EventQueue& events, const RetryingConnection& connection);

  bool owns(const EventStream* stream) const { return stream_.get() == stream; }
  /// Whether it will take more calls.
  bool open() const { return !retired_; }
  /// Whether it has yet to write a call.
  bool unused() const { return unused_; }
  bool answered() const { return answered_; }
  bool draining() const { return stream_->draining(); }
  /// Whether it holds a very large call that the server has yet to show that it has.
  bool uploading() const { return has_large_call_ && !answered_; }
  /// Whether it was given up because the server had stopped answering.
  bool silent() const { return silent_; }
  bool idle() const { return in_flight_.empty(); }
  /// Whether every call has been answered, and no operation is under way.
  bool ended() const { return finished_ && !writing_; }
  /// Why it ended.
  AttemptOutcome outcome() const;

  /// Writes any cancellations and pings and, if there is credit, a batch from the front of
  /// `waiting`, which may be null.
  void write(CallQueue* waiting);
  void handle(const EventQueue::Event& event, Answer answer);
  /// Handles the event only if all that it does is to allow the next write.
  bool handle_write(const EventQueue::Event& event);

  /// Shows the server that this end is alive, with the next write.
  void reassure() { owes_message_ = true; }
  /// Pings a quiet server, or gives it up, if it is time to. Returns when to call this again.
  Deadline watch(Deadline now);

  /// Tells the server, if the call is in flight here.
  void cancel(std::uint64_t tag);
  /// Takes no more calls, and ends once those in flight are answered.
  void retire();
  /// Ends now.
  void abort();

 private:
  void fill_batch(CallQueue& waiting);
  void broke();
  void give_up(Status cause);
  void read_replies(Answer answer);
  void fail_in_flight(Answer answer);

  std::unique_ptr<EventStream> stream_;
  boost::unordered_flat_map<std::uint64_t, std::shared_ptr<PendingCall>> in_flight_;
  v1::PipeRequest batch_;
  v1::PipeReply replies_;
  /// Why this end gave it up, if it did.
  Status cause_;
  std::int64_t credit_ = v1::first_pipe_credit;

  const std::chrono::nanoseconds keepalive_;
  /// Silence is counted in ticks, so time for which this thread was stopped counts as one at most.
  Deadline next_tick_;
  std::int64_t quiet_ticks_ = 0;
  /// The largest message that may still be on its way to the server.
  std::size_t largest_sent_ = 0;
  bool owes_message_ = false;
  bool silent_ = false;

  /// Starting the stream counts as a write.
  bool writing_ = true;
  bool unused_ = true;
  bool has_large_call_ = false;
  bool answered_ = false;
  bool retired_ = false;
  bool closed_ = false;
  bool finished_ = false;
};

}  // namespace byname::detail::remote
