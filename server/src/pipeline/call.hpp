#pragma once

#include "budget/intake.hpp"
#include "pipeline/lane.hpp"
#include "pipeline/messages.hpp"
#include "pipeline/route.hpp"

namespace byname::detail {

class Channel;
class Coroutine;

/// The streams that a transport can carry.
enum class Carries : std::uint8_t { no_streams, reply_streams, all_streams };

struct CallSpec {
  /// A name, an id or both.
  std::string_view name;
  std::uint64_t id = 0;
  Format format = Format::protobuf;
  Carries carries = Carries::all_streams;
  std::shared_ptr<Origin> origin;
  std::optional<Clock::time_point> deadline;
};

struct Outcome {
  Status status;
  /// False only if the method never ran, and never will.
  bool started;
  /// One message with its prefix, if the call succeeded and does not stream its replies.
  Buffer reply;
  const Metadata& headers;
  const Metadata& trailers;
};

/// The transport's side of a call. It is called on the lane, perhaps from within a function of the
/// call.
class CallObserver {
 public:
  /// Stream items; see messages.hpp. Give their size to `Call::sent` as they leave.
  virtual void on_messages(const Metadata& /*headers*/, Buffer /*messages*/) {}
  /// `wants_input` may be true again, or the call's intake has been given room.
  virtual void on_input_wanted() {}
  /// Exactly once, unless the transport abandons the call. The call may not be used after it. If it
  /// throws `std::bad_alloc`, it is called again with that failure in place of the reply.
  virtual void on_finish(Outcome& outcome) = 0;

 protected:
  ~CallObserver() = default;
};

/// One call, from its name to its last reply, the same for every transport. It owns itself: it goes
/// when its method has returned and its transport has heard the outcome or abandoned it.
class Call final : public Context,
                   private Replier,
                   private Timer,
                   private Revocable,
                   private Intake::Owner,
                   public Pooled {
 public:
  /// Finds the method, checks access and leases a frame. A refusal here never started.
  static Result<Call*> open(Lane& lane, CallSpec spec, CallObserver& observer);

  /// For the lane: runs a ready call, or sends it to the workers. Returns false if its method
  /// blocked this thread, which has then lost the lane.
  static bool place(Task& ready);

  // For the transport, on the lane.

  const Signature& signature() const { return binding_.signature; }
  /// Ask it for room for a large message, as soon as the size is known.
  Intake& intake() { return intake_; }
  /// Takes the bytes of one request message, with its prefix. A stream's method runs from its first
  /// message or `begin`.
  void receive(Buffer& message);
  /// Starts a method that reads a stream, before its first message. Other methods are left alone.
  void begin();
  void end_input();
  /// The one request message, and the end of input.
  void run(std::string_view message);
  /// False while the method is behind or there is no room: stop reading until `on_input_wanted`.
  bool wants_input();
  /// Part of a message has come, which shows that the caller is alive.
  void note_arrival() { heard_at_ = lane_.now(); }
  void sent(std::size_t bytes);
  /// The connection is being retired: a method that can wind up early should.
  void drain();
  /// Ends the call now with this status, and tells a running method to stop.
  void fail(Status status);
  /// The caller has gone. The observer hears nothing more, and the call may not be used after it.
  void abandon();

  // For the method.

  std::optional<Clock::time_point> deadline() const override { return deadline_; }
  std::stop_token stop_token() override;
  std::string_view peer() const override { return origin_->peer->address; }
  const Caller* caller() const override { return caller_.get(); }
  std::vector<std::pair<std::string_view, std::string_view>> metadata() const override;
  void add_header(std::string_view key, std::string_view value) override;
  void add_trailer(std::string_view key, std::string_view value) override;
  bool request_compressed() const override { return request_compressed_; }
  void compress_replies(bool enabled) override { compress_replies_ = enabled; }

  // For built-in services that run on the lane.

  Lane& lane() const { return lane_; }
  const std::shared_ptr<Origin>& origin() const { return origin_; }
  Channel& channel() const { return *channel_; }
  bool draining() const { return draining_; }
  /// A copy that lasts as long as the call.
  std::string_view keep(std::string_view bytes) { return scratch_.keep(bytes); }
  /// For a method that only carries another call, which never started.
  void mark_not_started() { state_ &= ~started; }
  /// Runs on the lane when `drain` is called. The method must clear it before it ends.
  Task* on_drain = nullptr;
  /// While this is set, the transport stops reading the request's stream.
  void hold_input(bool held);
  Clock::time_point heard_at() const { return heard_at_; }
  /// The size of the last message that was decoded.
  std::size_t message_bytes() const { return message_bytes_; }

  // For its channel and coroutine, on the method's thread.

  Status encode(const void* value, Buffer& message);
  Status decode_item(Message message, void* item);
  Share& share() const { return share_; }
  /// Whether a method that waits here is in another call's way.
  bool keeps_others_waiting() const;
  /// Has this counted when the call is over.
  void note_refusal(Refusal cause) { refusal_ = cause; }
  /// Asks the lane to look at the channel.
  void notify_lane() { signal_lane(0); }
  /// Settles the status and encodes the reply, while the method still has the turn.
  void conclude(const std::exception_ptr& thrown);
  /// The method's thread may not touch the call after this.
  void return_to_lane() { signal_lane(returned); }

 private:
  /// Bits of `state_`, which is all that the lane and the method's thread both write.
  static constexpr unsigned started = 1;
  static constexpr unsigned cancelled = 2;
  static constexpr unsigned lane_notified = 4;
  static constexpr unsigned returned = 8;
  static constexpr unsigned token_taken = 16;

  /// Runs on the lane when the method's thread has news.
  struct News final : Task {
    explicit News(Call& about) : call(about) {}
    void run() override { call.read_news(); }
    Call& call;
  };

  Call(Lane& lane, std::shared_ptr<Route> route, CallSpec& spec, CallObserver& observer);
  ~Call() override;

  Status decode(Message message, void* value, std::size_t& value_bytes);
  void accept(Message message);
  void start();
  void open_streams();
  const std::shared_ptr<Workers>& pool() const;
  /// Built-in services that run on the lane carry other calls, or say how the server is.
  bool waits_for_reply_room() const { return !route_->built_in || !binding_.method.nonblocking; }
  /// Null for a concurrent method that is no coroutine.
  TurnQueue* turn() const override;
  Need need() const override;
  /// With the turn. If it returns false, the call waits for room and may not be touched.
  bool find_reply_room(Reservation& room);
  bool try_borrow_turn() const;
  bool run_here(Relief* relief);
  bool run_on_lent_thread(Relief& relief);
  bool invoke_and_give_turn_back();
  void send_to_workers();
  void run() override;
  bool abandoned() const override { return (state_ & (started | cancelled)) == cancelled; }
  void run_with(Reservation& room) override;
  /// Returns false if a coroutine has taken over, and will return the call to the lane itself.
  bool invoke();
  Status check_before_start(Clock::time_point now);
  void encode_result(const std::exception_ptr& thrown);
  void drop_arguments();
  std::size_t calls_waiting() const;
  bool would_finish_late(Clock::time_point now) const;
  void on_room() override;
  bool reads_items() const override { return signature().client_streams; }
  bool starves() const override;
  void count_queued_input();
  void resume_input();
  void request_stop();
  void dispose();
  void signal_lane(unsigned bits);
  void read_news();
  void pass_on_messages();
  void complete();
  void expire() override;
  void check_access() override;
  static Status deadline_passed();
  void report(Outcome outcome);
  void add_reply_metadata(Metadata& metadata, std::string_view key, std::string_view value);

  Lane& lane_;
  CallObserver* observer_;
  const std::shared_ptr<Route> route_;
  const Binding& binding_;
  const Route::Codecs& codecs_;
  const std::shared_ptr<Origin> origin_;
  Share& share_;
  const std::shared_ptr<const Caller> caller_;
  const std::optional<Clock::time_point> deadline_;
  const Clock::time_point opened_at_;
  std::stop_source stop_{std::nostopstate};
  std::atomic<unsigned> state_ = 0;
  News news_{*this};

  // The lane's.
  bool away_ = false;
  bool reported_ = false;
  bool input_paused_ = false;
  bool input_held_ = false;
  bool draining_ = false;
  Clock::time_point heard_at_;
  Intake intake_;
  /// The call itself; or, if it reads a stream, the items that it has yet to take.
  Hold hold_;

  // The lane's until the call is away, and again once it has returned.
  const bool timed_;
  const bool slow_;
  const std::chrono::nanoseconds expected_time_;
  bool request_compressed_ = false;
  bool compress_replies_ = false;
  bool replied_ = false;
  std::optional<Refusal> refusal_;
  /// The request, if there was no room to decode it before the call's turn came.
  std::optional<Message> undecoded_;
  std::size_t message_bytes_ = 0;
  /// The size of a large reply, which the share counts until the lane has passed it on.
  std::int64_t coming_bytes_ = 0;
  Clock::time_point invoked_at_;
  std::chrono::nanoseconds invoke_time_{};
  /// Set only if the lane was taken over meanwhile.
  std::chrono::nanoseconds time_on_lent_thread_{};
  Buffer request_;
  Scratch scratch_{pooled_memory()};
  std::optional<Frame> frame_;
  Invocation invocation_;
  Buffer reply_;
  Metadata headers_;
  Metadata trailers_;
  std::unique_ptr<Channel> channel_;
  std::shared_ptr<Coroutine> coroutine_;
};

}  // namespace byname::detail
