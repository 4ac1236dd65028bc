#include "batcher.hpp"

#include <algorithm>
#include <byname/http/messages.hpp>

#include "usage_binding.hpp"

namespace byname::detail::remote {
namespace {

/// An idle pipe is closed, since a server or proxy that knows nothing of it would wait for it.
constexpr std::chrono::seconds longest_idle{1};

/// How long the next batch waits for each caller that the last one woke.
constexpr std::chrono::microseconds time_to_return{20};
constexpr std::chrono::microseconds longest_gathering{1000};
/// If they do not come back in that time, this many batches go without waiting.
constexpr int batches_after_vain_wait = 32;
constexpr int most_events_together = 32;

thread_local bool is_batcher_thread = false;

Status client_closed() { return {Code::cancelled, "the client was destroyed"}; }

}  // namespace

Batcher::Batcher(std::shared_ptr<const RetryingConnection> connection)
    : connection_(std::move(connection)), events_(connection_->channel().events()) {}

bool Batcher::on_own_thread() { return is_batcher_thread; }

void Batcher::submit(std::shared_ptr<PendingCall> call) {
  unfinished_.fetch_add(1, std::memory_order_relaxed);
  std::unique_lock lock(mutex_);
  const bool is_last_to_return = call->blocking && returning_ == 1;
  if (call->blocking && returning_ > 0) --returning_;
  inbox_.calls.push_back(std::move(call));
  wake(std::move(lock));
  if (is_last_to_return) all_returned_.notify_one();
}

void Batcher::cancel(std::shared_ptr<PendingCall> call) {
  std::unique_lock lock(mutex_);
  inbox_.cancelled.push_back(std::move(call));
  wake(std::move(lock));
}

void Batcher::stop() {
  std::unique_lock lock(mutex_);
  inbox_.stop = true;
  wake(std::move(lock));
}

void Batcher::wake(std::unique_lock<std::mutex> lock) {
  if (!std::exchange(asleep_, false)) return;
  lock.unlock();
  events_->wake();
}

void Batcher::run() {
  is_batcher_thread = true;
  const std::lock_guard lock(driving_);
  while (take_inbox()) {
    const Deadline now = Deadline::clock::now();
    expire(now);
    send(now);
    handle(wait(now));
    if (woke_caller_) gather();
  }
  shut_down();
}

void Batcher::stand_in() {
  const std::unique_lock lock(driving_, std::try_to_lock);
  if (!lock || pipes_.empty()) return;
  // The batcher's thread may be amid a pipe's replies, so only the writing side is touched.
  for (EventQueue::Event event; (event = events_->next(Deadline::min())).stream != nullptr;) {
    if (!pipe_of(event)->handle_write(event)) put_off_.push_back(event);
  }
  for (BatchPipe& pipe : pipes_) {
    pipe.reassure();
    pipe.write(nullptr);
  }
}

bool Batcher::take_inbox() {
  {
    const std::lock_guard lock(mutex_);
    std::swap(inbox_, taken_);
  }
  for (std::shared_ptr<PendingCall>& call : taken_.calls) {
    call->tag = ++last_tag_;
    if (call->deadline != no_deadline) deadlines_[{call->deadline, call->tag}] = call;
    waiting_.push_back(std::move(call));
  }
  for (const std::shared_ptr<PendingCall>& call : taken_.cancelled) {
    if (call->finished()) continue;
    for (BatchPipe& pipe : pipes_) pipe.cancel(call->tag);
    finish(call, caller_cancelled());
  }
  taken_.calls.clear();
  taken_.cancelled.clear();
  return !taken_.stop;
}

void Batcher::expire(Deadline now) {
  while (!deadlines_.empty() && deadlines_.begin()->first.first <= now) {
    const std::shared_ptr<PendingCall> call = deadlines_.begin()->second;
    finish(call, deadline_passed());
  }
  while (!waiting_.empty() && waiting_.front()->finished()) waiting_.pop_front();
}

void Batcher::send(Deadline now) {
  if (!refused_.empty() && now >= resume_) {
    const auto tag = [](const auto& call) { return call->tag; };
    // Only calls that were refused before can be waiting with an earlier tag.
    const auto later =
        std::ranges::upper_bound(waiting_, std::ranges::max(refused_, {}, tag)->tag, {}, tag);
    const auto added = waiting_.insert(later, refused_.begin(), refused_.end());
    std::ranges::sort(waiting_.begin(), added + std::ssize(refused_), {}, tag);
    refused_.clear();
  }
  CallQueue* const ready = refused_.empty() && !waiting_.empty() ? &waiting_ : nullptr;
  if (has_open_pipe()) {
    BatchPipe& pipe = pipes_.back();
    if (!pipe.idle() || !waiting_.empty()) last_busy_ = now;
    // A GOAWAY with no drain notice, as a proxy sends, also means that the stream's end is near.
    if (now - last_busy_ >= longest_idle ||
        (pipe.answered() && (pipe.draining() || !connection_->channel().connected()))) {
      pipe.retire();
    }
  }
  next_watch_ = no_deadline;
  for (BatchPipe& pipe : pipes_) {
    next_watch_ = std::min(next_watch_, pipe.watch(now));
    pipe.write(ready);
  }
  // Each pipe has its own credit, so very large calls would otherwise all leave at once.
  if (ready != nullptr && !waiting_.empty() && !has_open_pipe() &&
      std::ranges::none_of(
          pipes_, [](const BatchPipe& pipe) { return pipe.uploading() || pipe.silent(); })) {
    next_watch_ = std::min(next_watch_, pipes_.emplace_back(*events_, *connection_).watch(now));
    last_busy_ = now;
  }
}

EventQueue::Event Batcher::wait(Deadline now) {
  Deadline until = next_watch_;
  if (!deadlines_.empty()) until = std::min(until, deadlines_.begin()->first.first);
  if (!refused_.empty()) until = std::min(until, resume_);
  if (has_open_pipe()) until = std::min(until, last_busy_ + longest_idle);
  std::unique_lock lock(mutex_);
  asleep_ = inbox_.calls.empty() && inbox_.cancelled.empty() && !inbox_.stop;
  if (!asleep_) until = now;
  lock.unlock();
  const EventQueue::Event event = next_event(until);
  lock.lock();
  asleep_ = false;
  return event;
}

EventQueue::Event Batcher::next_event(Deadline until) {
  if (put_off_.empty()) return events_->next(until);
  const EventQueue::Event event = put_off_.front();
  put_off_.pop_front();
  return event;
}

std::list<BatchPipe>::iterator Batcher::pipe_of(const EventQueue::Event& event) {
  return std::ranges::find_if(pipes_, [&](BatchPipe& pipe) { return pipe.owns(event.stream); });
}

void Batcher::handle(const EventQueue::Event& event) {
  const auto pipe = pipe_of(event);
  if (pipe == pipes_.end()) return;
  pipe->handle(event, [this](const auto& call, const auto& reply) { answer(call, reply); });
  if (!pipe->ended()) return;
  if ((pipe->unused() && pipe->open()) || pipe->silent()) {
    // The calls that waited for it count this as an attempt, or they would wait for ever.
    AttemptOutcome outcome = pipe->outcome();
    outcome.not_started = true;
    for (const auto& call : std::exchange(waiting_, {})) {
      if (!call->finished()) retry_or_fail(call, outcome);
    }
  }
  pipes_.erase(pipe);
}

/// Threads that call in a loop come back one at a time, and would each get a batch of their own.
void Batcher::gather() {
  for (int handled = 0; handled < most_events_together && unfinished_ > 0; ++handled) {
    const EventQueue::Event event = next_event(Deadline::min());
    if (event.stream == nullptr) break;
    handle(event);
  }
  woke_caller_ = false;
  std::unique_lock lock(mutex_);
  const auto patience = std::min(returning_.load() * time_to_return, longest_gathering);
  if (gatherings_to_skip_ > 0) {
    --gatherings_to_skip_;
  } else if (returning_ > 1 &&
             !all_returned_.wait_for(lock, patience, [this] { return returning_ == 0; })) {
    gatherings_to_skip_ = batches_after_vain_wait;
  }
  returning_ = 0;
}

void Batcher::answer(const std::shared_ptr<PendingCall>& call, const v1::CallReply& reply) {
  if (call->finished()) return;
  if (taken_.stop) return finish(call, client_closed());
  call->reply_metadata.clear();
  for (const auto& [key, value] : reply.metadata) call->reply_metadata.emplace_back(key, value);
  if (reply.code == 0) {
    return finish(call, call->binding->decode(reply.json.value_or(reply.protobuf), call->result));
  }
  retry_or_fail(call, {.status = {to_code(reply.code), std::string(reply.message)},
                       .not_started = reply.not_started,
                       .overloaded = reply.overloaded});
}

void Batcher::retry_or_fail(const std::shared_ptr<PendingCall>& call, AttemptOutcome outcome) {
  const bool server_is_leaving = outcome.not_started && outcome.status.code() == Code::unavailable;
  const Result<Deadline> when = connection_->next_attempt(*call, std::move(outcome));
  if (!when.ok()) return finish(call, when.status());
  if (server_is_leaving && !pipes_.empty() && pipes_.back().answered()) pipes_.back().retire();
  resume_ = refused_.empty() ? *when : std::max(resume_, *when);
  refused_.push_back(call);
}

void Batcher::finish(const std::shared_ptr<PendingCall>& call, Status status) {
  if (call->deadline != no_deadline) deadlines_.erase({call->deadline, call->tag});
  if (call->blocking) {
    woke_caller_ = true;
    ++returning_;
  }
  unfinished_.fetch_sub(1, std::memory_order_relaxed);
  driving_.unlock();
  PendingCall::finish(call, std::move(status));
  driving_.lock();
}

void Batcher::shut_down() {
  waiting_.insert(waiting_.end(), refused_.begin(), refused_.end());
  for (const auto& call : std::exchange(waiting_, {})) {
    if (!call->finished()) finish(call, client_closed());
  }
  for (BatchPipe& pipe : pipes_) pipe.abort();
  while (!pipes_.empty()) handle(next_event(no_deadline));
}

}  // namespace byname::detail::remote
