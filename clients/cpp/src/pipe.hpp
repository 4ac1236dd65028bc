#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "connection.hpp"

namespace byname::detail::remote {

using CallQueue = std::deque<std::shared_ptr<Call>>;

/// One `Dispatcher.Pipe` stream and the calls that were written to it. Used from one thread.
class Pipe {
 public:
  /// Takes each call that was written, exactly once, with its reply.
  using Answer = FunctionRef<void(const std::shared_ptr<Call>&, const v1::CallReply&)>;

  /// Past this, a call may exceed the server's limit on a message, which would end its stream.
  static constexpr std::size_t largest_shared_call = (4U << 20U) - (64U << 10U);

  Pipe(EventQueue& events, std::size_t max_reply_bytes)
      : stream_(events.open("byname.v1.Dispatcher.Pipe")) {
    batch_.max_reply_bytes = max_reply_bytes;
  }

  bool owns(const EventStream* stream) const { return stream_.get() == stream; }
  /// Whether it will take more calls.
  bool open() const { return !retired_; }
  /// Whether it has yet to write a call.
  bool unused() const { return unused_; }
  bool answered() const { return answered_; }
  bool idle() const { return in_flight_.empty(); }
  /// Whether every call has been answered, and no operation is under way.
  bool ended() const { return finished_ && !writing_; }
  /// Why it ended.
  Outcome outcome() const;

  /// Writes any cancellations and, if there is room, a batch from the front of `waiting`, which
  /// may be null.
  void write(CallQueue* waiting);
  void handle(const EventQueue::Event& event, Answer answer);

  /// Tells the server, if the call is in flight here.
  void cancel(std::uint64_t tag);
  /// Takes no more calls, and ends once those in flight are answered.
  void retire();
  /// Ends now.
  void abort();

 private:
  void fill_batch(CallQueue& waiting);
  void broke();
  void read_replies(Answer answer);
  void fail_in_flight(Answer answer);

  std::unique_ptr<EventStream> stream_;
  boost::unordered_flat_map<std::uint64_t, std::shared_ptr<Call>> in_flight_;
  v1::PipeRequest batch_;
  v1::PipeReply replies_;
  Status malformed_;
  /// Starting the stream counts as a write.
  bool writing_ = true;
  bool unused_ = true;
  bool answered_ = false;
  bool retired_ = false;
  bool closed_ = false;
  bool finished_ = false;
};

}  // namespace byname::detail::remote
