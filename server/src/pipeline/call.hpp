#pragma once

#include "pipeline/hold.hpp"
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
  /// The method has caught up: `wants_input` is true again.
  virtual void on_input_wanted() {}
  /// Exactly once, unless the transport abandons the call. The call may not be used after it.
  virtual void on_finish(Outcome& outcome) = 0;

 protected:
  ~CallObserver() = default;
};

/// One call, from its name to its last reply, the same for every transport. It owns itself: it goes
/// when its method has returned and its transport has heard the outcome or abandoned it.
class Call final : public Context, private Task, private Timer, private Revocable, public Pooled {
 public:
  /// Finds the method, checks access and leases a frame. A refusal here never started.
  static Result<Call*> open(Lane& lane, CallSpec spec, CallObserver& observer);

  /// For the lane: runs a ready call, or sends it to the workers. Returns false if its method
  /// blocked this thread, which has then lost the lane.
  static bool place(Task& ready);

  // For the transport, on the lane.

  const Signature& signature() const { return binding_.signature; }
  /// Takes the bytes of one request message, with its prefix. A stream's method runs from its first
  /// message or `begin`.
  void receive(Buffer& message);
  /// Starts a method that reads a stream, before its first message. Other methods are left alone.
  void begin();
  void end_input();
  /// The one request message, and the end of input.
  void run(std::string_view message);
  /// False while the method is behind: stop reading until `on_input_wanted`.
  bool wants_input();
  void sent(std::size_t bytes);
  /// The connection is being retired: a method that can wind up early should.
  void drain();
  /// Ends the call now with this status, and tells a running method to stop.
  void fail(Status status);
  /// The caller has gone. The observer hears nothing more, and the call may not be used after it.
  void abandon();

  // For the method.

  std::optional<Clock::time_point> deadline() const override { return deadline_; }
  std::stop_token stop_token() override { return stop_.get_token(); }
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
  /// How its streams' messages are held, also by the transport while they arrive.
  Claim stream_claim = Claim::call;
  /// Emptied when the transport takes the stream's output. The method must clear it before it ends.
  Hold* output_hold = nullptr;

  // For its channel and coroutine, on the method's thread.

  Status encode(const void* value, Buffer& message);
  Status decode_item(Message message, void* item);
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

  /// Runs on the lane when the method's thread has news.
  struct News final : Task {
    explicit News(Call& about) : call(about) {}
    void run() override { call.read_news(); }
    Call& call;
  };

  Call(Lane& lane, std::shared_ptr<Route> route, CallSpec& spec, CallObserver& observer);
  ~Call() override;

  Status decode(std::string_view message, void* value, std::size_t& value_bytes);
  void decode_and_start(std::string_view message);
  void start();
  void open_streams();
  /// Null for a concurrent method that is no coroutine.
  TurnQueue* turn() const;
  bool try_borrow_turn() const;
  void run_on_lane();
  bool run_on_lent_thread(Relief& relief);
  bool invoke_and_give_turn_back();
  void send_to_workers();
  void count_away(int change);
  void run() override;
  bool abandoned() const override { return (state_ & (started | cancelled)) == cancelled; }
  /// Returns false if a coroutine has taken over, and will return the call to the lane itself.
  bool invoke();
  std::size_t calls_waiting() const;
  bool would_finish_late(Clock::time_point now) const;
  bool reply_would_find_no_room() const;
  void note_reply_size();
  std::size_t large_reply_bytes() const {
    return reply_.size() > Hold::small_bytes ? reply_.size() : 0;
  }
  void count_returning(int change);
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
  bool draining_ = false;
  Hold hold_;

  // The lane's until the call is away, and again once it has returned.
  const bool timed_;
  const bool slow_;
  const std::chrono::nanoseconds expected_time_;
  bool request_compressed_ = false;
  bool compress_replies_ = false;
  bool replied_ = false;
  bool crowded_out_ = false;
  Clock::time_point invoked_at_;
  std::chrono::nanoseconds invoke_time_{};
  /// Set only if the lane was taken over meanwhile.
  std::chrono::nanoseconds time_on_lent_thread_{};
  Buffer request_;
  Scratch scratch_{pooled_memory()};
  Frame frame_;
  Invocation invocation_;
  Buffer reply_;
  Metadata headers_;
  Metadata trailers_;
  std::unique_ptr<Channel> channel_;
  std::shared_ptr<Coroutine> coroutine_;
};

}  // namespace byname::detail
