#pragma once

#include <map>

#include "batch_pipe.hpp"
#include "call_desk.hpp"
#include "method_cache.hpp"

namespace byname::detail::remote {

/// Gathers the calls that are in flight together into batches, keeps a pipe open for them, and ends
/// each call: by its reply, its deadline or its cancellation. It never waits for anything but the
/// next event. Its desk chooses the thread that drives it.
class Batcher final : private BatchPipe::Owner, public std::enable_shared_from_this<Batcher> {
 public:
  Batcher(std::shared_ptr<ByteChannel> channel, const ClientOptions& options);

  // Any thread may call these.

  const RetryingConnection& connection() const { return connection_; }
  MethodCache& methods() { return methods_; }
  CallDesk& desk() { return desk_; }
  /// The desk, which keeps all of this alive.
  std::shared_ptr<CallDesk> shared_desk() { return {shared_from_this(), &desk_}; }
  /// Whether a pipe has carried an object or a callback. Other calls then keep their order with
  /// releases and callbacks only by going on it too.
  bool has_held() const { return has_held_.load(std::memory_order_relaxed); }

  /// Set once, before the first call.
  std::weak_ptr<ClientSession> session;

  // The driver calls these.

  /// Takes the inbox, writes, and handles one event, for which it waits no later than `until`.
  void turn(Deadline until);
  void handle_ready_events();
  /// Ends every call.
  void shut_down();
  /// Whether the latest call's caller would drive while it waits.
  bool callers_drive() const { return callers_drive_; }
  /// Whether something may come, or has to leave, that should not wait for the keeper.
  bool listening() const;

 private:
  using Call = std::shared_ptr<PendingCall>;

  // In batcher.cpp: a turn, and which pipe a call goes on.

  void take_inbox();
  void expire(Deadline now);
  void send(Deadline now);
  Deadline next_timer(Deadline now);
  void handle(const EventQueue::Event& event);
  bool has_open_pipe() const { return !pipes_.empty() && pipes_.back().open(); }
  BatchPipe& add_pipe(std::list<BatchPipe>::iterator place);
  /// Puts the call in the queue that it should wait in.
  void place(Call call);
  void place_again(CallQueue& queue);
  BatchPipe::Next prepare(const Call& call, BatchPipe& pipe) override;
  BatchPipe::Next prepare_large(const Call& call, BatchPipe& pipe, Status refusal);

  // In batcher_outcomes.cpp: how a call ends, or comes to be sent again.

  void answer(const Call& call, const v1::CallReply& reply, BatchPipe& pipe) override;
  void answer_lost(const Call& call, AttemptOutcome outcome) override;
  Status take_result(PendingCall& call, std::string_view reply, BatchPipe& pipe);
  void take_signature(const Call& call, std::string_view reply);
  /// Returns whether the call was ended, because it uses an object that does not exist.
  bool fail_for_objects(const Call& call);
  /// Also holds back the waiting calls until then.
  std::optional<Deadline> retry_time(PendingCall& call, const AttemptOutcome& outcome);
  void retry_or_fail(const Call& call, AttemptOutcome outcome);
  /// Ends a call without the server's word, which may still come.
  void give_up(const Call& call, Status cause);
  void finish(const Call& call, Status status);
  /// Drops what a call that has ended held for the server's sake.
  void let_go(PendingCall& call);

  const RetryingConnection connection_;
  const std::unique_ptr<EventQueue> events_;
  MethodCache methods_;
  CallDesk desk_;
  std::atomic<bool> has_held_ = false;

  CallDesk::Inbox taken_;
  std::uint64_t last_tag_ = 0;
  CallQueue waiting_;
  /// Calls to send again. They go first, and nothing of `waiting_` goes before `resume_`.
  std::vector<Call> refused_;
  Deadline resume_;
  std::map<std::pair<Deadline, std::uint64_t>, Call> deadlines_;
  /// Only the last can be open.
  std::list<BatchPipe> pipes_;
  Deadline last_busy_;
  Deadline last_read_;
  Deadline next_watch_ = no_deadline;
  /// Whether a call has moved to a pipe that may have had its chance to write in this turn.
  bool needs_turn_ = false;
  bool callers_drive_ = false;
  bool shutting_down_ = false;
};

inline Status client_closed() { return {Code::cancelled, "the client was destroyed"}; }

}  // namespace byname::detail::remote
