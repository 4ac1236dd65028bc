#include "batcher.hpp"

#include <algorithm>

#include "late_binding.hpp"
#include "pipe_items.hpp"

namespace byname::detail::remote {
namespace {

using Next = BatchPipe::Next;

/// An idle pipe is closed, since a server or proxy that knows nothing of it would wait for it.
constexpr std::chrono::seconds longest_idle{1};
/// Pipes that have not been read for this long are read first: they may be draining, or gone.
constexpr std::chrono::milliseconds longest_unheard{1};
constexpr int most_events_together = 32;
/// Past this, a call may exceed the server's limit on a message, which would end its stream.
constexpr std::size_t largest_shared_call = (4U << 20U) - (64U << 10U);

/// The pipe that has the call's objects, or else the callback that is making it; null if any does.
BatchPipe* pipe_needed_by(const PendingCall& call) {
  if (!call.attachments) return nullptr;
  for (const std::shared_ptr<HeldReference>& object : call.attachments->objects) {
    if (object->link) return object->link->pipe;
  }
  return call.attachments->within_link ? call.attachments->within_link->pipe : nullptr;
}

/// Whether the call uses an object whose maker is neither answered nor in flight on this pipe.
bool is_ahead_of_a_maker(const PendingCall& call, const BatchPipe& pipe) {
  return std::ranges::any_of(call.attachments->objects, [&](const auto& object) {
    return object->pending && object->link != pipe.link();
  });
}

}  // namespace

Batcher::Batcher(std::shared_ptr<ByteChannel> channel, const ClientOptions& options)
    : connection_(std::move(channel), options),
      events_(connection_.channel().events()),
      desk_(*this, *events_) {}

void Batcher::turn(Deadline until) {
  Deadline now = Deadline::clock::now();
  if (now - last_read_ > longest_unheard && !pipes_.empty()) {
    handle_ready_events();
    now = Deadline::clock::now();
  }
  take_inbox();
  expire(now);
  send(now);
  const EventQueue::Event event = desk_.next_event(std::min(until, next_timer(now)));
  last_read_ = Deadline::clock::now();
  handle(event);
}

void Batcher::handle_ready_events() {
  for (int handled = 0; handled < most_events_together; ++handled) {
    const EventQueue::Event event = events_->next(Deadline::min());
    if (event.stream == nullptr) break;
    handle(event);
  }
}

bool Batcher::listening() const {
  return desk_.has_unsettled() || std::ranges::any_of(pipes_, &BatchPipe::active);
}

void Batcher::take_inbox() {
  desk_.take(taken_);
  for (Call& call : taken_.calls) {
    call->tag = ++last_tag_;
    callers_drive_ = call->attended;
    if (call->deadline != no_deadline) deadlines_[{call->deadline, call->tag}] = call;
    if (call->options && call->options->stop.stop_requested()) {
      give_up(call, cause_of_stop(*call));
    } else {
      place(std::move(call));
    }
  }
  for (auto& [call, cause] : taken_.cancelled) {
    // One with no tag has yet to be submitted, and its stop token is looked at then.
    if (call->settled || call->tag == 0) continue;
    for (BatchPipe& pipe : pipes_) pipe.cancel(call->tag);
    give_up(call, std::move(cause));
  }
  for (const Call& call : taken_.streams) {
    call->attachments->stream->serve();
    const std::shared_ptr<PipeLink>& link = call->attachments->link;
    if (link && link->pipe != nullptr) link->pipe->poke(call->tag);
  }
  for (auto& [link, reference] : taken_.releases) {
    if (link->pipe != nullptr) link->pipe->release(std::move(reference));
  }
  for (CallbackAnswer& answer : taken_.answers) {
    if (BatchPipe* const pipe = answer.link->pipe) pipe->answer(std::move(answer));
  }
  taken_.clear();
}

void Batcher::expire(Deadline now) {
  while (!deadlines_.empty() && deadlines_.begin()->first.first <= now) {
    const Call call = deadlines_.begin()->second;
    give_up(call, deadline_passed());
  }
  while (!waiting_.empty() && waiting_.front()->settled) waiting_.pop_front();
}

void Batcher::place(Call call) {
  if (call->settled || fail_for_objects(call)) return;
  BatchPipe* const pipe = pipe_needed_by(*call);
  if (pipe != nullptr && call->attachments->within_link == pipe->link()) {
    return enqueue(pipe->nested_calls, std::move(call));
  }
  enqueue(pipe == nullptr || pipe->open() ? waiting_ : pipe->own_calls, std::move(call));
}

void Batcher::place_again(CallQueue& queue) {
  for (Call& call : std::exchange(queue, {})) place(std::move(call));
}

void Batcher::send(Deadline now) {
  if (!refused_.empty() && now >= resume_) {
    // The latest first, so that each goes to the front of its queue.
    std::ranges::sort(refused_, std::greater(), &PendingCall::tag);
    for (Call& call : std::exchange(refused_, {})) place(std::move(call));
  }
  if (has_open_pipe()) {
    BatchPipe& pipe = pipes_.back();
    if (!pipe.idle() || !waiting_.empty() || pipe.needed()) last_busy_ = now;
    // A GOAWAY with no drain notice, as a proxy sends, also means that the stream's end is near.
    if (now - last_busy_ >= longest_idle ||
        (pipe.answered() && (pipe.draining() || !connection_.channel().connected()))) {
      pipe.retire();
    }
  }
  for (BatchPipe& pipe : pipes_) {
    if (pipe.take_claim()) place_again(waiting_);
  }
  // Each pipe has its own credit, so very large calls would otherwise all leave at once.
  const auto may_send = [&] {
    return now >= resume_ && !waiting_.empty() &&
           std::ranges::none_of(pipes_, &BatchPipe::uploading);
  };
  next_watch_ = no_deadline;
  for (BatchPipe& pipe : pipes_) {
    next_watch_ = std::min(next_watch_, pipe.watch(now));
    pipe.write(may_send() ? &waiting_ : nullptr);
  }
  if (may_send() && !has_open_pipe() && std::ranges::none_of(pipes_, &BatchPipe::silent)) {
    next_watch_ = std::min(next_watch_, add_pipe(pipes_.end()).watch(now));
    last_busy_ = now;
  }
  has_held_.store(std::ranges::any_of(pipes_, &BatchPipe::has_held), std::memory_order_relaxed);
}

BatchPipe& Batcher::add_pipe(std::list<BatchPipe>::iterator place) {
  auto link = std::make_shared<PipeLink>();
  link->desk = shared_desk();
  link->session = session;
  BatchPipe::Owner& owner = *this;
  return *pipes_.emplace(place, owner, *events_, connection_, std::move(link));
}

Next Batcher::prepare(const Call& call, BatchPipe& pipe) {
  if (call->resolving) return Next::wait;
  if (call->attachments) {
    if (fail_for_objects(call)) return Next::skip;
    if (BatchPipe* const needed = pipe_needed_by(*call); needed != nullptr && needed != &pipe) {
      enqueue(needed->own_calls, call);
      needs_turn_ = true;
      return Next::skip;
    }
    if (is_ahead_of_a_maker(*call, pipe)) return Next::wait;
  }
  if (needs_binding(*call)) {
    Status status = try_binding([&] {
      if (bind_if_known(*call, methods_) || Deadline::clock::now() < call->not_before) return;
      pipe.ask(call, signature_question(*call));
    });
    if (!status.ok() || has_only_resolved(*call)) {
      finish(call, std::move(status));
      return Next::skip;
    }
    if (needs_binding(*call)) return Next::wait;
  }
  if (pipe.dedicated()) return Next::send;
  Status refusal = pipe.check_size(*call);
  if (refusal.ok() && call->bytes.size() <= largest_shared_call) return Next::send;
  return prepare_large(call, pipe, std::move(refusal));
}

Next Batcher::prepare_large(const Call& call, BatchPipe& pipe, Status refusal) {
  const Attachments* const attachments = call->attachments.get();
  if (attachments == nullptr || (attachments->objects.empty() && !attachments->group &&
                                 !attachments->within_link && !call->binding->gives_objects())) {
    // It gets a stream to itself, so that its refusal fails no other call.
    BatchPipe& own = add_pipe(pipes_.begin());
    own.dedicate();
    own.own_calls.push_back(call);
    return Next::skip_and_stop;
  }
  // The server's first message tells its limit.
  if (!pipe.answered()) {
    pipe.ping_once();
    return Next::wait;
  }
  if (refusal.ok()) return Next::send;
  finish(call, std::move(refusal));
  return Next::skip;
}

Deadline Batcher::next_timer(Deadline now) {
  if (std::exchange(needs_turn_, false)) return Deadline::min();
  Deadline until = next_watch_;
  if (!deadlines_.empty()) until = std::min(until, deadlines_.begin()->first.first);
  if (!refused_.empty() || resume_ > now) until = std::min(until, resume_);
  // A retired pipe may cease to be needed with no event to say so.
  if (!pipes_.empty()) until = std::min(until, (has_open_pipe() ? last_busy_ : now) + longest_idle);
  return until;
}

void Batcher::handle(const EventQueue::Event& event) {
  const auto pipe =
      std::ranges::find_if(pipes_, [&](BatchPipe& each) { return each.owns(event.stream); });
  if (pipe == pipes_.end()) return;
  pipe->handle(event);
  if (!pipe->ended()) return;
  if ((pipe->unused() && (pipe->open() || pipe->dedicated())) || pipe->silent()) {
    // The calls that waited for it count this as an attempt, or they would wait for ever.
    AttemptOutcome outcome = pipe->outcome();
    outcome.not_started = true;
    for (const Call& call : std::exchange(pipe->dedicated() ? pipe->own_calls : waiting_, {})) {
      if (!call->settled) retry_or_fail(call, outcome);
    }
  }
  if (pipe->has_held()) place_again(waiting_);
  place_again(pipe->own_calls);
  place_again(pipe->nested_calls);
  pipes_.erase(pipe);
}

void Batcher::shut_down() {
  shutting_down_ = true;
  take_inbox();
  for (BatchPipe& pipe : pipes_) pipe.abort();
  while (!pipes_.empty()) handle(events_->next(no_deadline));
  waiting_.insert(waiting_.end(), refused_.begin(), refused_.end());
  refused_.clear();
  for (const Call& call : std::exchange(waiting_, {})) {
    if (!call->settled) give_up(call, client_closed());
  }
  take_inbox();
}

}  // namespace byname::detail::remote
