#pragma once

#include <byname/call/call_context.hpp>
#include <byname/call/interception.hpp>
#include <byname/call/objects/reference_id.hpp>
#include <byname/call/payload.hpp>
#include <byname/call/permit.hpp>
#include <byname/call/placement.hpp>
#include <limits>

namespace byname::detail {

class CallObjects;
class Channel;
class Coroutine;

inline Status deadline_passed() { return {Code::deadline_exceeded, "the deadline has passed"}; }

struct Outcome {
  /// For a request that was refused before a call could be opened.
  static Outcome refusal(Status reason);

  Status status;
  /// False only if the method never ran, and never will.
  bool started;
  /// One message with its prefix, if the call succeeded and does not stream its replies.
  Buffer reply;
  const HeaderBlock& headers;
  const HeaderBlock& trailers;
  /// Set it if the reply will never reach the caller, so that the objects in it are released.
  bool undelivered = false;
  /// The same for gathered items: lower it if only the first so many will reach the caller.
  std::size_t items_delivered = std::numeric_limits<std::size_t>::max();
};

/// The transport's side of a call. It is called on the lane, perhaps from within a function of the
/// call.
class CallObserver {
 public:
  /// Stream items; see messages.hpp. Give their size to `Call::sent` as they leave.
  virtual void on_messages(const HeaderBlock& /*headers*/, Buffer /*messages*/) {}
  /// `wants_input` may be true again, or the call's intake has been given room.
  virtual void on_input_wanted() {}
  /// Exactly once, unless the transport abandons the call. The call may not be used after it. If it
  /// throws `std::bad_alloc`, it is called again with that failure in place of the reply.
  virtual void on_finish(Outcome& outcome) = 0;

 protected:
  ~CallObserver() = default;
};

/// One call's life, the same for every transport: it opens, runs at most once, and is reported
/// exactly once. `Permit` decides who may make it, `Payload` keeps its memory,
/// `Interception` shows it to the program's hooks, and `Placement` finds its thread. It owns
/// itself, and goes when its method has returned and it has been reported.
class Call final : private Timer, private Intake::Owner, public Pooled {
 public:
  /// Finds the method, checks access and leases a frame. A refusal here never started.
  static Result<Call*> open(Lane& lane, CallSpec spec, CallObserver& observer);

  // For the transport, on the lane.

  const Signature& signature() const { return binding_.signature; }
  /// Ask it for room for a large message, as soon as the size is known.
  Intake& intake() { return payload_.intake(); }
  /// Takes the bytes of one request message, with its prefix. A stream's method runs from its first
  /// message or `begin`.
  void receive(Buffer& message);
  /// Starts a method that reads a stream, before its first message. Other methods are left alone.
  void begin();
  void end_input();
  /// The one request message, and the end of input.
  void run(std::string_view message) { accept({message}); }
  /// Call it after passing on what has come. If it is false, stop reading until `on_input_wanted`.
  bool wants_input();
  void sent(std::size_t bytes);
  /// The connection is being retired: a method that can wind up early should.
  void drain();
  /// Ends the call now with this status, and tells a running method to stop.
  void fail(Status status);
  /// The caller has gone. The observer hears nothing more, and the call may not be used after it.
  void abandon();

  // For its parts, and for built-in services that run on the lane.

  Lane& lane() const { return lane_; }
  const Route& route() const { return *route_; }
  const std::shared_ptr<Route>& shared_route() const { return route_; }
  const std::shared_ptr<Origin>& origin() const { return origin_; }
  Share& share() const { return share_; }
  Clock::time_point opened_at() const { return opened_at_; }
  const Permit& permit() const { return permit_; }
  Payload& payload() { return payload_; }
  Format format() const { return payload_.format(); }
  /// Null unless it involves objects or callbacks, or a callback is making it.
  CallObjects* objects() const { return objects_.get(); }
  Placement& placement() { return placement_; }
  const Placement& placement() const { return placement_; }
  const CallContext& context() const { return context_; }
  /// Null unless it streams or is a coroutine.
  Channel* channel() const { return channel_.get(); }
  Coroutine* coroutine() const { return coroutine_.get(); }

  /// Whether it was ended before its method ran. Any thread may ask.
  bool is_abandoned() const { return (state_ & (started | cancelled)) == cancelled; }
  bool has_started() const { return (state_ & started) != 0; }
  bool is_cancelled() const { return (state_ & cancelled) != 0; }
  /// For a method that only carries another call, which never started.
  void mark_not_started() { state_ &= ~started; }
  /// On the lane: tells the transport to read again, if the channel's pause is over.
  void resume_input();
  /// On the lane, once no other thread has it: reports it if nothing has yet, and destroys it.
  void complete();

  // On the method's thread.

  /// Returns false if a coroutine has taken over, and will return the call to the lane itself.
  bool invoke();
  /// Settles the status and encodes the reply, while the method still has the turn.
  void conclude(const std::exception_ptr& thrown);
  /// Asks the lane to look at the channel.
  void notify_lane() { signal_lane(0); }
  /// The method's thread may not touch the call after this.
  void return_to_lane() { signal_lane(returned); }

 private:
  /// Bits of `state_`, which is all that the lane and the method's thread both write.
  static constexpr unsigned started = 1;
  static constexpr unsigned cancelled = 2;
  static constexpr unsigned lane_notified = 4;
  static constexpr unsigned returned = 8;

  /// Runs on the lane when the method's thread has news.
  struct News final : Task {
    explicit News(Call& about) : call(about) {}
    void run() override { call.read_news(); }
    Call& call;
  };

  Call(Lane& lane, std::shared_ptr<Route> route, CallSpec& spec, CallObserver& observer);
  ~Call();

  void accept(Message message);
  void open_streams();
  Status intercept();
  Status check_before_start(Clock::time_point now);
  Status status_after(const std::exception_ptr& thrown);
  void signal_lane(unsigned bits);
  void read_news();
  void pass_on_messages();
  void report(Outcome outcome);
  void deliver_objects(std::span<const ReferenceId> made, bool delivered);
  /// Delivers the objects of the stream's first `items`, and releases the others that have come.
  void deliver_item_objects(std::size_t items);
  void expire() override;
  void on_room() override { observer_->on_input_wanted(); }
  void on_jam() override { fail(lane_.refuse_for_memory()); }
  bool reads_items() const override { return signature().client_streams; }
  bool starves() const override;

  Lane& lane_;
  CallObserver* observer_;
  const std::shared_ptr<Route> route_;
  const Binding& binding_;
  const std::shared_ptr<Origin> origin_;
  Share& share_;
  const Clock::time_point opened_at_;
  std::atomic<unsigned> state_ = 0;
  bool reported_ = false;
  News news_{*this};

  Permit permit_;
  /// It outlasts the frame, whose pointers must not be the last to an object.
  std::unique_ptr<CallObjects> objects_;
  Payload payload_;
  Placement placement_;
  CallContext context_;
  Interception interception_;
  Invocation invocation_;
  std::unique_ptr<Channel> channel_;
  std::shared_ptr<Coroutine> coroutine_;
};

}  // namespace byname::detail
