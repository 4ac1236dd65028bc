#pragma once

#include <byname/codec/codec.hpp>
#include <byname/execution/task.hpp>
#include <byname/memory/buffer.hpp>
#include <byname/net/timer.hpp>
#include <condition_variable>
#include <map>
#include <thread>

namespace byname::detail {

class Inbox;

/// A thread that waits for a callback's result. Meanwhile it runs the calls that the callback
/// makes.
class CallbackWait {
 public:
  /// `around` is the wait within which the waiting method itself was called, if any.
  explicit CallbackWait(std::shared_ptr<CallbackWait> around)
      : outer(std::move(around)), depth(outer ? outer->depth + 1 : 1) {}

  /// Has the waiting thread run `task`. Returns false if it waits no longer.
  bool offer(Task& task);
  void answer(Status status, std::string_view result);

  /// For the waiting thread. It gives up with whatever failure `check` returns.
  Status wait(const Inbox& callers_lane, FunctionRef<Status(Clock::duration waited)> check);
  std::string_view result() const { return result_; }

  const std::shared_ptr<CallbackWait> outer;
  const std::size_t depth;
  const std::thread::id thread = std::this_thread::get_id();

 private:
  bool has_news();
  /// If this thread is a lane's, sees that the lane goes on meanwhile.
  void free_lane(const Inbox& callers_lane);

  std::mutex mutex_;
  std::condition_variable changed_;
  TaskList tasks_;
  bool over_ = false;
  Status status_;
  std::string result_;
};

/// The way from any thread to one pipe's caller, for callbacks. It outlasts the pipe.
class CallbackLine final : public std::enable_shared_from_this<CallbackLine>, private Task {
 public:
  struct Message {
    std::uint64_t callback = 0;
    /// 0 if no result is wanted.
    std::uint64_t tag = 0;
    Format format = Format::protobuf;
    Buffer arguments;
  };
  struct Outgoing {
    std::vector<Message> calls;
    std::vector<std::uint64_t> dropped;
  };

  /// `on_outgoing` runs on the lane when there is something to `take`, until `close`.
  CallbackLine(std::shared_ptr<Inbox> lane, std::function<void()> on_outgoing,
               Clock::duration patience);

  // For the program's threads. These throw `Error`.

  /// Sends a call that has no result, once there is room.
  void tell(Message message);
  /// Sends a call, and waits for its result. `on_sent` is called once it is on its way.
  std::shared_ptr<const CallbackWait> ask(Message message, FunctionRef<void()> on_sent);
  void check_open() const;
  /// The server no longer has this callback. It does not throw.
  void drop(std::uint64_t callback);

  // For the lane.

  Outgoing take();
  void answer(std::uint64_t tag, Status status, std::string_view result);
  /// Null if that wait is over.
  std::shared_ptr<CallbackWait> find_wait(std::uint64_t tag) const;
  void add_credit(std::uint64_t bytes);
  void close();

  /// The most that the caller accepts as one call's arguments.
  std::atomic<std::size_t> most_bytes = SIZE_MAX;

 private:
  void check_size(const Message& message) const;
  /// Unlocks.
  void wake_lane(std::unique_lock<std::mutex>& lock);
  Status check_patience(Clock::duration waited) const;
  void run() override;

  const std::shared_ptr<Inbox> lane_;
  const std::function<void()> on_outgoing_;
  const Clock::duration patience_;
  std::atomic<bool> closed_ = false;
  std::atomic<bool> has_outgoing_ = false;

  mutable std::mutex mutex_;
  std::condition_variable has_credit_;
  std::int64_t credit_;
  Outgoing outgoing_;
  std::map<std::uint64_t, std::shared_ptr<CallbackWait>> waits_;
  std::uint64_t last_tag_ = 0;
  /// While it is in the lane's inbox.
  std::shared_ptr<CallbackLine> self_;
};

/// A callback that a caller has given. The caller is told when the last holder lets go.
class LentCallback {
 public:
  LentCallback(std::shared_ptr<CallbackLine> on, std::uint64_t number)
      : line(std::move(on)), id(number) {}
  LentCallback(const LentCallback&) = delete;
  LentCallback& operator=(const LentCallback&) = delete;
  ~LentCallback() { line->drop(id); }

  const std::shared_ptr<CallbackLine> line;
  const std::uint64_t id;
};

}  // namespace byname::detail
