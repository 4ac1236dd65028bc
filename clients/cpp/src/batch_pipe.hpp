#pragma once

#include "pipe_callbacks.hpp"
#include "retrying_connection.hpp"

namespace byname::detail::remote {

/// In the order of their tags.
using CallQueue = std::deque<std::shared_ptr<PendingCall>>;

void enqueue(CallQueue& queue, std::shared_ptr<PendingCall> call);

/// One `Dispatcher.Pipe` stream, and the calls and callbacks that were written to it. Only the
/// batcher uses it.
class BatchPipe {
 public:
  /// What becomes of the call at the front of a queue.
  enum class Next : std::uint8_t {
    send,
    wait,
    /// It has ended, or is in another queue.
    skip,
    /// The same, and later calls must wait.
    skip_and_stop,
  };

  class Owner {
   public:
    virtual Next prepare(const std::shared_ptr<PendingCall>& call, BatchPipe& pipe) = 0;
    /// Takes each call that was written, exactly once. `pipe` is the one that it went on.
    virtual void answer(const std::shared_ptr<PendingCall>& call, const v1::CallReply& reply,
                        BatchPipe& pipe) = 0;
    /// Takes it in place of `answer` if the pipe ends first.
    virtual void answer_lost(const std::shared_ptr<PendingCall>& call, AttemptOutcome outcome) = 0;

   protected:
    ~Owner() = default;
  };

  BatchPipe(Owner& owner, EventQueue& events, const RetryingConnection& connection,
            std::shared_ptr<PipeLink> link);

  bool owns(const EventStream* stream) const { return stream_.get() == stream; }
  const std::shared_ptr<PipeLink>& link() const { return link_; }
  /// Whether it will take any call, and not only those that must go on it.
  bool open() const { return !retired_; }
  /// Whether it has yet to write a call.
  bool unused() const { return unused_; }
  bool answered() const { return answered_; }
  bool draining() const { return stream_->draining(); }
  /// Whether it was made for one very large call.
  bool dedicated() const { return dedicated_; }
  /// Whether the server has yet to show that it has that call.
  bool uploading() const { return dedicated_ && !answered_; }
  /// Whether it was given up because the server had stopped answering.
  bool silent() const { return silent_; }
  bool idle() const { return in_flight_.empty(); }
  /// Whether it has carried an object or a callback.
  bool has_held() const { return has_held_; }
  /// Whether an object, a callback, a stream or a call still needs to write to it.
  bool needed() const;
  /// Whether it has something to write or to wait for, beyond the replies to its calls.
  bool active() const;
  /// Whether every call has been answered, and no operation is under way.
  bool ended() const { return finished_ && !writing_; }
  /// Why it ended.
  AttemptOutcome outcome() const;
  /// Whether, since this was last asked, waiting calls may have come to need its own queue.
  bool take_claim() { return std::exchange(claims_calls_, false); }

  /// Calls that must go on it although it is retired, and calls from inside its callbacks, which
  /// wait for nothing.
  CallQueue own_calls;
  CallQueue nested_calls;

  /// Writes whatever is due, with as many calls as the credit allows. `waiting` may be null.
  void write(CallQueue* waiting);
  /// For `Owner::prepare`: the call's tag carries a ResolveRequest first.
  void ask(const std::shared_ptr<PendingCall>& call, EncodedBytes question);
  /// Fails for a call that the server would end the pipe over.
  Status check_size(const PendingCall& call) const;
  void handle(const EventQueue::Event& event);
  /// Pings a quiet server, or gives it up, if it is time to. Returns when to call this again.
  Deadline watch(Deadline now);

  /// Tells the server, if the call is in flight here.
  void cancel(std::uint64_t tag);
  void release(std::string reference) { releases_.push_back(std::move(reference)); }
  void answer(CallbackAnswer answer) { callbacks_.answer(std::move(answer)); }
  /// The call's stream may have something to send.
  void poke(std::uint64_t tag) { poked_.push_back(tag); }
  /// It stays open for good, as it has objects whose release the client will not hear of.
  void pin() { pinned_ = true; }
  /// Asks the server for a message, unless that was done before.
  void ping_once() { batch_.message.ping = batch_.message.ping || !std::exchange(pinged_, true); }
  /// Makes it a pipe for the one call in its own queue.
  void dedicate();
  /// Takes no more calls but its own, and ends once nothing needs it.
  void retire();
  /// Ends now.
  void abort();

 private:
  void fill_releases();
  void fill_calls(CallQueue& queue);
  void fill_streams();
  void add_call(std::shared_ptr<PendingCall> call);
  void add_attachments(const PendingCall& call, v1::CallRequest& message);
  void note_written(std::shared_ptr<PendingCall> call, v1::CallRequest& message);

  void read_message();
  bool read_part(const v1::StreamPart& part);
  std::shared_ptr<PendingCall> take_in_flight(std::uint64_t tag);
  void broke();
  void give_up(Status cause);
  void on_finished();

  Owner& owner_;
  const std::unique_ptr<EventStream> stream_;
  const std::shared_ptr<PipeLink> link_;
  boost::unordered_flat_map<std::uint64_t, std::shared_ptr<PendingCall>> in_flight_;
  /// For each chain, how many calls in flight were written with it.
  boost::unordered_flat_map<std::uint64_t, std::size_t> chains_;
  PipeCallbacks callbacks_{link_};
  std::deque<std::string> releases_;
  std::deque<std::uint64_t> poked_;
  PipeBatch batch_;
  /// When the batch was begun.
  Deadline now_;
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
  bool dedicated_ = false;
  bool answered_ = false;
  bool has_held_ = false;
  bool pinned_ = false;
  bool pinged_ = false;
  bool claims_calls_ = false;
  bool retired_ = false;
  bool closed_ = false;
  bool finished_ = false;
};

}  // namespace byname::detail::remote
