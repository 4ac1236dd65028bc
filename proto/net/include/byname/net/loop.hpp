#pragma once

#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>
#include <byname/net/inbox.hpp>
#include <byname/net/relief.hpp>
#include <byname/net/timer.hpp>
#include <byname/reflection/function_ref.hpp>
#include <span>

namespace boost::asio {
class io_context;
}

namespace byname::detail {

class Pacer;
class Poller;

/// A source of input that a loop can try for itself while it polls, which is quicker than hearing
/// of it from the reactor. Destroying it ends the watch.
class Watch : public boost::intrusive::list_base_hook<
                  boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  /// Takes any input, and returns whether there was some.
  virtual bool look() = 0;
  /// Whether a look needs no system call.
  virtual bool is_in_memory() const = 0;
  /// The loop will look no more, so further input is for the reactor to report.
  virtual void await_input() = 0;

 protected:
  ~Watch() = default;
};

/// An event loop with a thread of its own. It works in rounds: it reads, runs what that has made
/// ready, and then writes, so that replies share a write. Only `post` and `visit` are for other
/// threads.
class Loop {
 public:
  /// The work that a loop's connections feed.
  class Tenant {
   public:
    /// Returns false if it lent the thread and lost it; see `lend`.
    virtual bool run_ready() = 0;
    /// After the writes: says how the loop may wait. `Rest::none` goes on with the round.
    virtual Rest settle() = 0;
    /// Whether a loop that has been told to stop may.
    virtual bool idle() const = 0;
    /// How many pieces of work it has begun so far.
    virtual std::uint64_t work_count() const = 0;

   protected:
    ~Tenant() = default;
  };

  /// What it may do besides sleeping until there is work.
  struct Habits {
    /// See `Pacer`.
    bool paces = false;
    /// See `Poller`.
    bool polls = false;
    /// See `visit`. Such a loop has no sockets, and does not pace, nap or lend.
    bool takes_visits = false;
  };

  /// `helpers` may put off waking it; see `Inbox`.
  Loop(Tenant& tenant, const Workers& helpers, Habits habits);
  ~Loop();

  void start();
  /// Waits until the tenant is idle, and ends the thread.
  void stop();
  /// One round on this thread, for a loop that has not been started. Returns how it could wait.
  Rest run_round(Task* newest = nullptr);

  void post(Task& task) { inbox_->post(task); }
  void post(std::function<void()> work);
  /// As `post`, but if the loop is at rest this thread runs the round, which spares a wake-up.
  void visit(Task& task);
  const std::shared_ptr<Inbox>& inbox() const { return inbox_; }

  /// The time of the last `tick`, which is once for each round and each read.
  Clock::time_point now() const { return now_; }
  Clock::time_point tick() { return now_ = Clock::now(); }
  void set_timer(Timer& timer, Clock::time_point due);
  /// Runs `task` at the end of this round.
  void defer(Task& task) { deferred_.push_back(task); }
  /// On a loop that takes visits: runs `task` once this round has made way for the next visitor. It
  /// may use nothing of the loop but `post` and `visit`.
  void after_round(Task& task) { after_round_.push_back(task); }
  bool has_deferred() const { return !deferred_.empty(); }

  /// For a source that has just had input, and is the likeliest to have the next.
  void watch(Watch& source, std::size_t bytes_read);

  boost::asio::io_context& context();
  /// Where every connection reads to, so that an idle one holds no buffer.
  std::span<char> read_space() { return {read_space_.get(), read_size}; }

  /// Whether the loop can spare its thread now, for work that is likely to be quick.
  bool can_lend();
  /// After `can_lend`: runs `work`, which may block after all. Another thread has then taken the
  /// loop over, and this returns false: use nothing of the loop but `post`.
  bool lend(FunctionRef<void()> work);
  /// For work that is about to wait until `done`, and may be on a lent thread. If the loop of
  /// `source` has lent it, and brings that about soon, the thread runs rounds until then, which
  /// spares two wake-ups. Otherwise its loop is handed over, and this returns false.
  static bool wait_within_work(const Inbox* source, FunctionRef<bool()> done);
  static bool is_lent();
  /// Whether this thread is in such a round. It has the waiting work's locks, so it must run none
  /// of the program's methods.
  static bool is_within_work() { return within_work; }

 private:
  struct Lending;
  struct Reactor;
  static inline constinit thread_local bool within_work = false;
  static constexpr std::size_t read_size = std::size_t{256} << 10U;

  void run();
  std::unique_lock<std::mutex> keep_visitors_out();
  void leave_round(std::unique_lock<std::mutex> alone);
  /// Whether the next round should follow with no look for input.
  bool hurries(Rest rest);
  /// Runs a round's worth of the handlers that are ready. False if there may be more.
  bool poll();
  /// True if it ended with input from a watched source, while the reactor had nothing.
  bool wait(Rest rest, Pacer& pacer, Poller& poller);
  bool poll_before_sleeping(Rest rest, Poller& poller);
  bool run_rounds_until(FunctionRef<bool()> done) noexcept;
  void sleep(Rest rest);
  void stop_watching();
  bool is_in_conversation();
  void run_timers();
  void wake_for_next_timer();

  Tenant& tenant_;
  const Habits habits_;
  std::mutex in_round_;
  const std::unique_ptr<Reactor> reactor_;
  const std::shared_ptr<Inbox> inbox_;
  const std::unique_ptr<char[]> read_space_;
  Clock::time_point now_ = Clock::now();
  Clock::time_point round_began_;
  Clock::time_point wake_time_ = Clock::time_point::max();
  boost::intrusive::multiset<Timer, boost::intrusive::constant_time_size<false>> timers_;
  boost::intrusive::list<Watch, boost::intrusive::constant_time_size<false>> watched_;
  TaskList deferred_;
  TaskList after_round_;
  const std::shared_ptr<Relief> relief_ = std::make_shared<Relief>();
  std::uint64_t work_at_last_sleep_ = 0;
  int hurried_rounds_ = 0;
  bool had_brief_input_ = false;
  /// Of the thread that has the loop.
  Poller* poller_ = nullptr;
  bool has_standby_ = false;
  /// Threads that it has left behind in work that blocked.
  std::atomic<int> left_behind_ = 0;
  bool stopping_ = false;
};

}  // namespace byname::detail
