#include <pthread.h>

#include <byname/execution/threads.hpp>
#include <byname/memory/thread_state.hpp>
#include <byname/net/loop.hpp>
#include <byname/net/pacer.hpp>
#include <byname/net/poller.hpp>
#include <future>
#include <thread>

#include "asio.hpp"

namespace byname::detail {
namespace {

/// After this many reads their calls run and their replies go out, while their connections are
/// still in the processor's cache.
constexpr int handlers_per_round = 16;
/// Past this in one round, other threads share the load and the sockets get their thread back.
constexpr std::chrono::milliseconds longest_lending(1);
constexpr int most_left_behind = 4;
/// A visitor that has run so many rounds for others leaves the rest to the loop's own thread.
constexpr int rounds_per_visit = 16;
constexpr int most_watched = 8;
/// A stream's message takes a few rounds to answer. So many may follow with no new input.
constexpr int most_hurried_rounds = 3;
/// A read of more than this that begins no work is taken for part of a large message.
constexpr std::size_t largest_brief_input = 1024;
/// While it looks at watched sources, a loop asks the reactor about all others this often.
constexpr std::chrono::microseconds between_reactor_polls(8);

}  // namespace

struct Loop::Lending {
  static inline constinit thread_local Lending* current = nullptr;
  Loop& loop;
  std::uint64_t ticket;
};

struct Loop::Reactor {
  boost::asio::io_context context{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work{
      context.get_executor()};
  boost::asio::steady_timer timer{context};
  /// The threads are detached, because the one that ends the loop need not be the one that began
  /// it.
  std::promise<void> ended;
  std::future<void> end;
};

Loop::Loop(Tenant& tenant, const Workers& helpers, Habits habits)
    : tenant_(tenant),
      habits_(habits),
      reactor_(std::make_unique<Reactor>()),
      inbox_(std::make_shared<Inbox>(helpers, [this] { boost::asio::post(context(), [] {}); })),
      read_space_(std::make_unique_for_overwrite<char[]>(read_size)) {}

Loop::~Loop() { inbox_->close(); }

void Loop::start() {
  std::future<void> end = reactor_->ended.get_future();
  start_thread("byname-io", [this] { run(); });
  reactor_->end = std::move(end);
}

void Loop::stop() {
  if (!reactor_->end.valid()) return;
  post([this] { stopping_ = true; });
  reactor_->end.get();
}

boost::asio::io_context& Loop::context() { return reactor_->context; }

void Loop::post(std::function<void()> work) {
  boost::asio::post(context(), [this, work = std::move(work)] {
    const std::unique_lock alone = keep_visitors_out();
    work();
  });
}

void Loop::visit(Task& task) {
  bool& serves_io = thread_state().serves_io;
  if (serves_io || !in_round_.try_lock()) return post(task);
  std::unique_lock alone(in_round_, std::adopt_lock);
  serves_io = true;
  Rest rest = run_round(&task);
  for (int round = 1; rest == Rest::none && round < rounds_per_visit; ++round) rest = run_round();
  if (rest == Rest::none || stopping_) boost::asio::post(context(), [] {});
  serves_io = false;
  leave_round(std::move(alone));
}

void Loop::leave_round(std::unique_lock<std::mutex> alone) {
  TaskList afterwards;
  afterwards.take(after_round_);
  alone = {};
  while (Task* task = afterwards.pop()) task->run();
}

std::unique_lock<std::mutex> Loop::keep_visitors_out() {
  return habits_.takes_visits ? std::unique_lock(in_round_) : std::unique_lock<std::mutex>();
}

void Loop::run() {
  pthread_setname_np(pthread_self(), "byname-io");
  thread_state().serves_io = true;
  Pacer pacer(&thread_cpu_time);
  Poller poller(Poller::Side::server);
  poller_ = &poller;
  for (bool caught_up = true;;) {
    std::unique_lock alone = keep_visitors_out();
    const Rest rest = run_round();
    if (rest == Rest::relieved) return;
    const bool ends = stopping_ && rest != Rest::none && tenant_.idle();
    leave_round(std::move(alone));
    if (ends) {
      relief_->dismiss();
      return std::promise(std::move(reactor_->ended)).set_value();
    }
    if (hurries(rest)) continue;
    if (!caught_up) stop_watching();
    caught_up = (caught_up && wait(rest, pacer, poller)) || poll();
  }
}

Rest Loop::run_round(Task* newest) {
  TaskList posted;
  inbox_->take_all(posted);
  if (newest != nullptr) posted.push_back(*newest);
  round_began_ = tick();
  while (Task* task = posted.pop()) task->run();
  run_timers();
  Rest rest = Rest::none;
  while (rest == Rest::none) {
    if (!tenant_.run_ready()) return Rest::relieved;
    while (Task* task = deferred_.pop()) task->run();
    rest = tenant_.settle();
  }
  wake_for_next_timer();
  return inbox_->begin_rest(habits_.takes_visits ? Rest::sleep : rest);
}

bool Loop::hurries(Rest rest) {
  if (rest == Rest::none && !watched_.empty() && ++hurried_rounds_ <= most_hurried_rounds)
    return true;
  hurried_rounds_ = 0;
  return false;
}

bool Loop::poll() {
  for (int handled = 0; handled < handlers_per_round; ++handled) {
    if (context().poll_one() == 0) return true;
  }
  return false;
}

bool Loop::wait(Rest rest, Pacer& pacer, Poller& poller) {
  const Clock::duration pause =
      habits_.paces ? pacer.after_round(now_, tenant_.work_count()) : Clock::duration();
  if (rest == Rest::none || pause > Clock::duration()) {
    stop_watching();
    if (rest != Rest::none) std::this_thread::sleep_for(pause);
    return false;
  }
  if (habits_.polls && is_in_conversation()) return poll_before_sleeping(rest, poller);
  sleep(rest);
  return false;
}

void Loop::sleep(Rest rest) {
  stop_watching();
  rest == Rest::nap ? context().run_one_for(nap_length) : context().run_one();
}

bool Loop::poll_before_sleeping(Rest rest, Poller& poller) {
  bool has_input = false;
  Clock::time_point reactor_due;
  const auto ready = [&](Clock::time_point now) {
    if (watched_.empty() || now >= reactor_due) {
      reactor_due = now + between_reactor_polls;
      if (context().poll_one() > 0) return true;
      if (watched_.empty()) return false;
    }
    watched_.splice(watched_.end(), watched_, watched_.begin());
    return has_input = watched_.back().look();
  };
  poller.wait(ready, [this, rest] { sleep(rest); });
  return has_input;
}

void Loop::watch(Watch& source, std::size_t bytes_read) {
  had_brief_input_ = bytes_read <= largest_brief_input;
  // Or a task that this input posts would leave a wake-up behind, to cut the next wait short.
  inbox_->end_rest();
  source.unlink();
  int kept = 1;
  watched_.remove_and_dispose_if(
      [&kept](const Watch& other) { return !other.is_in_memory() || ++kept > most_watched; },
      std::mem_fn(&Watch::await_input));
  watched_.push_back(source);
}

void Loop::stop_watching() { watched_.clear_and_dispose(std::mem_fn(&Watch::await_input)); }

/// Polling for the rest of a large message would only have it read in smaller pieces.
bool Loop::is_in_conversation() {
  const std::uint64_t count = tenant_.work_count();
  const bool has_begun_work = std::exchange(work_at_last_sleep_, count) != count;
  return std::exchange(had_brief_input_, false) || has_begun_work;
}

void Loop::set_timer(Timer& timer, Clock::time_point due) {
  timer.unlink();
  timer.due_ = due;
  timers_.insert(timer);
}

void Loop::run_timers() {
  while (!timers_.empty() && timers_.begin()->due_ <= now_) {
    Timer& timer = *timers_.begin();
    timer.unlink();
    timer.expire();
  }
}

void Loop::wake_for_next_timer() {
  if (wake_time_ <= now_) wake_time_ = Clock::time_point::max();
  if (timers_.empty() || timers_.begin()->due_ >= wake_time_) return;
  wake_time_ = timers_.begin()->due_;
  reactor_->timer.expires_at(wake_time_);
  reactor_->timer.async_wait([](const boost::system::error_code&) {});
}

bool Loop::can_lend() {
  if (habits_.takes_visits || within_work) return false;
  if (now_ - round_began_ >= longest_lending || left_behind_ >= most_left_behind) return false;
  if (has_standby_) [[likely]] {
    return true;
  }
  try {
    start_thread("byname-standby", [this, relief = relief_] {
      if (!relief->stand_by()) return;
      has_standby_ = false;
      ++left_behind_;
      run();
    });
  } catch (const std::system_error&) {
    return false;
  }
  has_standby_ = true;
  return true;
}

bool Loop::lend(FunctionRef<void()> work) {
  Lending lending{*this, relief_->enter_work(now_)};
  Lending::current = &lending;
  work();
  Lending::current = nullptr;
  if (relief_->leave_work(lending.ticket)) return true;
  --left_behind_;
  return false;
}

bool Loop::is_lent() { return Lending::current != nullptr; }

bool Loop::wait_within_work(const Inbox* source, FunctionRef<bool()> done) {
  Lending* const lending = std::exchange(Lending::current, nullptr);
  if (lending == nullptr) return true;
  Loop& loop = lending->loop;
  if (!loop.relief_->leave_work(lending->ticket)) return false;
  const bool is_done = source == loop.inbox_.get() && loop.run_rounds_until(done);
  lending->ticket = loop.relief_->enter_work(loop.now_);
  if (is_done) {
    Lending::current = lending;
  } else {
    loop.relief_->hand_over();
  }
  return is_done;
}

bool Loop::run_rounds_until(FunctionRef<bool()> done) noexcept {
  struct End final : Timer {
    void expire() override {}
  } end;
  set_timer(end, tick() + longest_lending);
  within_work = true;
  bool is_done = false;
  for (;;) {
    const Rest rest = run_round();
    is_done = done();
    if (is_done || !end.is_linked()) break;
    if (hurries(rest)) continue;
    if (rest == Rest::none) {
      stop_watching();
    } else if (!habits_.polls) {
      sleep(rest);
    } else if (poll_before_sleeping(rest, *poller_)) {
      continue;
    }
    poll();
  }
  within_work = false;
  return is_done;
}

}  // namespace byname::detail
