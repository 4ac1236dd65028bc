#include <fmt/format.h>

#include <byname/call/call.hpp>
#include <byname/call/objects/call_objects.hpp>
#include <byname/call/objects/callback_line.hpp>
#include <byname/memory/thread_state.hpp>
#include <byname/schema/dispatcher.hpp>

#include "running_call.hpp"

namespace byname::detail {
namespace {

/// How often a thread that waits for a caller looks for a reason to give up.
constexpr std::chrono::milliseconds wait_check_interval(20);
/// Each level takes some of one thread's stack.
constexpr std::size_t deepest_callbacks = 64;
/// What threads that may not wait can send beyond the caller's credit.
constexpr std::int64_t most_overdraft = 16 << 20;

Status callback_owner_gone() {
  return {Code::cancelled, "the caller that gave the callback has gone"};
}

/// An I/O thread may, within a method for which another thread can take its loop over.
bool thread_may_wait() {
  if (!thread_state().serves_io || Loop::is_lent()) return true;
  const Call* call = RunningCall::innermost();
  return call != nullptr && !call->route().binding->method.nonblocking;
}

}  // namespace

bool CallbackWait::offer(Task& task) {
  const std::lock_guard lock(mutex_);
  if (over_) return false;
  tasks_.push_back(task);
  changed_.notify_one();
  return true;
}

void CallbackWait::answer(Status status, std::string_view result) {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(over_, true)) return;
    status_ = std::move(status);
    result_ = result;
  }
  changed_.notify_one();
}

bool CallbackWait::has_news() {
  const std::lock_guard lock(mutex_);
  return over_ || !tasks_.empty();
}

void CallbackWait::free_lane(const Inbox& callers_lane) {
  Call* const call = RunningCall::innermost();
  if (call == nullptr) return;
  // The program's hooks run on the lane, and would find this thread's turns theirs.
  const Options& options = call->lane().options();
  const bool may_serve = options.interceptors.empty() && !options.authenticate;
  const RunningCall hidden(nullptr);
  if (!Loop::wait_within_work(may_serve ? &callers_lane : nullptr, [this] { return has_news(); })) {
    call->placement().note_hand_over();
  }
}

Status CallbackWait::wait(const Inbox& callers_lane, FunctionRef<Status(Clock::duration)> check) {
  free_lane(callers_lane);
  Clock::time_point since = Clock::now();
  std::unique_lock lock(mutex_);
  while (!over_ || !tasks_.empty()) {
    if (Task* task = tasks_.pop()) {
      lock.unlock();
      task->run();
      Inbox::wake_waiting_loops();
      since = Clock::now();
      if (!has_news()) free_lane(callers_lane);
      lock.lock();
    } else if (!changed_.wait_for(lock, wait_check_interval,
                                  [this] { return over_ || !tasks_.empty(); })) {
      status_ = check(Clock::now() - since);
      over_ = !status_.ok();
    }
  }
  return status_;
}

CallbackLine::CallbackLine(std::shared_ptr<Inbox> lane, std::function<void()> on_outgoing,
                           Clock::duration patience)
    : lane_(std::move(lane)),
      on_outgoing_(std::move(on_outgoing)),
      patience_(patience),
      credit_(v1::first_callback_credit) {}

void CallbackLine::check_open() const {
  if (closed_) callback_owner_gone().check();
}

void CallbackLine::check_size(const Message& message) const {
  if (message.arguments.size() <= most_bytes) return;
  throw Error(Code::resource_exhausted,
              fmt::format("the callback's arguments take {} bytes, which is more than its caller "
                          "accepts (max_reply_bytes)",
                          message.arguments.size()));
}

Status CallbackLine::check_patience(Clock::duration waited) const {
  const Call* call = RunningCall::innermost();
  if (RunningCall::any(std::mem_fn(&Call::is_cancelled))) {
    return {Code::cancelled, "the call ended while it waited for a callback"};
  }
  // Outside a call, nothing tells what the thread holds up.
  if (waited < patience_ || (call != nullptr && !call->placement().keeps_others_waiting()))
    return {};
  return {Code::deadline_exceeded, "a callback's caller did not answer within --stall-timeout"};
}

void CallbackLine::tell(Message message) {
  check_size(message);
  std::unique_lock lock(mutex_);
  const auto has_room = [this] { return credit_ > 0 || closed_; };
  if (!has_room() && thread_may_wait()) {
    Inbox::wake_waiting_loops();
    const Clock::time_point since = Clock::now();
    while (!has_credit_.wait_for(lock, wait_check_interval, has_room)) {
      check_patience(Clock::now() - since).check();
    }
  }
  check_open();
  if (credit_ < -most_overdraft) {
    throw Error(
        Code::resource_exhausted,
        "the callback's caller is far behind, and a nonblocking method may not wait for it");
  }
  credit_ -= static_cast<std::int64_t>(message.arguments.size() + v1::callback_cost);
  outgoing_.calls.push_back(std::move(message));
  wake_lane(lock);
}

std::shared_ptr<const CallbackWait> CallbackLine::ask(Message message,
                                                      FunctionRef<void()> on_sent) {
  check_size(message);
  if (!thread_may_wait()) {
    throw Error(Code::failed_precondition,
                "a nonblocking method or an interceptor may not wait for a callback's result");
  }
  Call* const call = RunningCall::innermost();
  const Clock::time_point began = Clock::now();
  const auto wait = std::make_shared<CallbackWait>(
      call != nullptr && call->objects() != nullptr ? call->objects()->within() : nullptr);
  if (wait->depth > deepest_callbacks) {
    throw Error(Code::resource_exhausted,
                fmt::format("callbacks and calls are nested over {} deep", deepest_callbacks));
  }
  std::unique_lock lock(mutex_);
  check_open();
  const std::uint64_t tag = message.tag = ++last_tag_;
  waits_.emplace(tag, wait);
  outgoing_.calls.push_back(std::move(message));
  wake_lane(lock);
  on_sent();
  Inbox::wake_waiting_loops();
  const Status status =
      wait->wait(*lane_, [this](Clock::duration waited) { return check_patience(waited); });
  if (call != nullptr) call->placement().note_callback_wait(Clock::now() - began);
  lock.lock();
  waits_.erase(tag);
  status.check();
  return wait;
}

void CallbackLine::drop(std::uint64_t callback) {
  std::unique_lock lock(mutex_);
  if (closed_) return;
  try {
    outgoing_.dropped.push_back(callback);
  } catch (const std::bad_alloc&) {
    // The caller then keeps its function until the pipe ends.
    return;
  }
  wake_lane(lock);
}

void CallbackLine::wake_lane(std::unique_lock<std::mutex>& lock) {
  has_outgoing_ = true;
  // Under the mutex, so that it is in the inbox before the pipe can end, and the lane after it.
  if (!self_) {
    self_ = shared_from_this();
    lane_->post(*this);
  }
  lock.unlock();
}

void CallbackLine::run() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<CallbackLine> self = std::move(self_);
  lock.unlock();
  if (!closed_) on_outgoing_();
}

CallbackLine::Outgoing CallbackLine::take() {
  if (!has_outgoing_) return {};
  const std::lock_guard lock(mutex_);
  has_outgoing_ = false;
  return std::exchange(outgoing_, {});
}

std::shared_ptr<CallbackWait> CallbackLine::find_wait(std::uint64_t tag) const {
  const std::lock_guard lock(mutex_);
  const auto found = waits_.find(tag);
  return found != waits_.end() ? found->second : nullptr;
}

void CallbackLine::answer(std::uint64_t tag, Status status, std::string_view result) {
  if (const auto wait = find_wait(tag)) wait->answer(std::move(status), result);
}

void CallbackLine::add_credit(std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto owed = static_cast<std::uint64_t>(v1::first_callback_credit - credit_);
  credit_ += static_cast<std::int64_t>(std::min(bytes, owed));
  has_credit_.notify_all();
}

void CallbackLine::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  for (const auto& [tag, wait] : waits_) wait->answer(callback_owner_gone(), {});
  has_credit_.notify_all();
}

}  // namespace byname::detail
