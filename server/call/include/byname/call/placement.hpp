#pragma once

#include <byname/call/lane.hpp>
#include <byname/call/route.hpp>
#include <byname/call/strand.hpp>

namespace byname::detail {

class Call;

/// Where and when one call's method runs. The lane's own thread runs it if its turn is free and it
/// is nonblocking, or has been quick. Otherwise it goes to the workers. Either way it first needs
/// room for its reply.
class Placement final : public Replier {
 public:
  Placement(Call& call, Lane& lane, Route& route);

  // On the lane.

  /// Its items will leave as one reply, so it needs room for them all to start.
  void gather_items() { gathers_ = true; }
  bool gathers() const { return gathers_; }
  /// The call is ready. It is away from now until it has returned.
  void begin();
  /// For a call in the lane's `ready` list. Returns false if its method blocked this thread, which
  /// has then lost the lane.
  bool place();
  bool away() const { return away_; }
  /// Ends a call that was reported before it could run.
  void dispose();
  /// The method's thread has sent news; `returned` says that it is the last.
  void note_news(bool returned);
  /// For a coroutine method.
  Strand make_strand() const;

  // On the method's thread.

  /// Whether this is one of the calls whose method is timed.
  bool timed() const { return timed_; }
  void note_start(Clock::time_point now) { invoked_at_ = now; }
  void note_end() {
    if (timed_) invoke_time_ = net_time_since(invoked_at_);
  }
  /// Under overload every call reaches the front with almost no time left. Running those would
  /// spend the whole server on answers that nobody is waiting for.
  bool would_finish_late(Clock::time_point now, Clock::time_point deadline) const;
  /// A wait for a callback has cost the lane its thread.
  void note_hand_over() { handed_over_ = true; }
  void note_callback_wait(std::chrono::nanoseconds time) {
    callback_time_ += time;
    ++callback_waits_;
  }
  /// Whether a method that waits here, or one that it runs within, is in another call's way.
  bool keeps_others_waiting() const;

 private:
  const std::shared_ptr<Workers>& pool() const;
  /// Built-in services that run on the lane carry other calls, or say how the server is.
  bool needs_reply_room() const { return !route_.built_in || !method_.nonblocking; }
  /// Null for a concurrent method that is no coroutine.
  TurnQueue* turn() const override;
  /// Of its object and its arguments, as one.
  TurnQueue* needed_turn() const;
  Gate* gate() const;
  Need need() const override;
  bool abandoned() const override;
  std::size_t calls_waiting() const;
  bool is_in_the_way() const;
  /// How long a call that took `total` would keep a lane's thread from the lane.
  std::chrono::nanoseconds time_on_thread(std::chrono::nanoseconds total) const;

  bool try_borrow_turn() const;
  /// With the turn. If it returns false, the call waits for room and may not be touched.
  bool find_reply_room(Reservation& room);
  void keep_room_if_gathering(Reservation& room);
  bool run_here(bool on_lent_thread);
  bool invoke_and_give_turn_back();
  void send_to_workers();
  /// For a call that a callback makes: to a thread that waits for that, or else to the workers.
  void pass_to_waiter();
  void run_nested();
  void run() override;
  void step_aside() override;
  void run_with(Reservation& room) override;
  void complete();

  Call& call_;
  Lane& lane_;
  Route& route_;
  const Method& method_;
  bool away_ = false;
  bool gathers_ = false;
  bool nested_ = false;
  bool handed_over_ = false;
  const bool timed_;
  /// As the lane knew them when the call opened.
  const bool slow_;
  const std::chrono::nanoseconds expected_time_;
  Clock::time_point invoked_at_;
  std::chrono::nanoseconds invoke_time_{};
  std::chrono::nanoseconds callback_time_{};
  std::int64_t callback_waits_ = 0;
  /// Set only if the lane was taken over meanwhile.
  std::chrono::nanoseconds time_on_lent_thread_{};
};

}  // namespace byname::detail
