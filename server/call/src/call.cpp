#include <byname/call/call.hpp>
#include <byname/call/channel.hpp>
#include <byname/call/objects/call_objects.hpp>
#include <byname/schema/error_details.hpp>

#include "access_log.hpp"
#include "coroutine.hpp"
#include "reply_limits.hpp"
#include "router.hpp"
#include "running_call.hpp"

namespace byname::detail {
namespace {

const HeaderBlock no_metadata;

bool needs_objects(const Route& route, const PipeTerms* pipe) {
  return route.involves_objects ||
         (pipe != nullptr && (pipe->within != nullptr || !pipe->result_reference.empty()));
}

Status wrong_message_count(const Binding& binding) {
  return {Code::unimplemented, binding.name + " takes exactly one request message"};
}

Status logged_refusal(const Lane& lane, std::string_view name, const Origin& origin,
                      Status refusal) {
  if (const AccessLog* log = lane.pipeline().access_log()) {
    log->write(name, origin, origin.caller.get(), refusal.code(), {});
  }
  return refusal;
}

}  // namespace

Outcome Outcome::refusal(Status reason) {
  return {std::move(reason), false, {}, no_metadata, no_metadata};
}

// Opening.

Result<Call*> Call::open(Lane& lane, CallSpec spec, CallObserver& observer) {
  ThreadState& thread = thread_state();
  DispatchMeter meter(thread);
  while (true) {
    const auto route = Permit::find_route(lane, spec, meter);
    if (!route.ok()) [[unlikely]] {
      return logged_refusal(lane, spec.name.empty() ? std::to_string(spec.id) : spec.name,
                            *spec.origin, route.status());
    }
    const Binding& binding = *(**route)->binding;
    const Pin pin(thread, binding.object_index);
    if (!binding.service.exposed()) [[unlikely]] {
      continue;
    }
    try {
      return new Call(lane, **route, spec, observer);
    } catch (...) {
      // The call may have taken the origin with it.
      Status failure = presentable(binding.status_for_current_exception());
      return spec.origin ? logged_refusal(lane, binding.name, *spec.origin, failure) : failure;
    }
  }
}

Call::Call(Lane& lane, std::shared_ptr<Route> route, CallSpec& spec, CallObserver& observer)
    : lane_(lane),
      observer_(&observer),
      route_(std::move(route)),
      binding_(*route_->binding),
      origin_(std::move(spec.origin)),
      share_(*origin_->peer->share),
      opened_at_(lane.now()),
      permit_(*this, lane, *origin_),
      objects_(needs_objects(*route_, spec.pipe) ? new CallObjects(*this, spec.pipe) : nullptr),
      payload_(lane, *route_, spec.format, share_, *this, objects_.get()),
      placement_(*this, lane, *route_),
      context_(*this, spec, route_->takes_context) {
  permit_.watch_expiry();
  if (spec.deadline) lane.loop().set_timer(*this, *spec.deadline);
  // Ordered with withdrawal by the pin that `open` holds meanwhile.
  count_call(thread_state().calls_in_flight[binding_.object_index], 1);
  lane.stats().calls_in_flight.add();
  lane.count_call_opened();
  if (!route_->built_in) ++share_.open_calls;
}

Call::~Call() {
  if (objects_) [[unlikely]] {
    // Before the server can see that no call is left, and end.
    payload_.drop_values();
    objects_.reset();
  }
  if (!route_->built_in) --share_.open_calls;
  // So that a program which has stopped its server sees what the methods wrote.
  lane_.stats().calls_in_flight.add(-1, std::memory_order_release);
  count_call(thread_state().calls_in_flight[binding_.object_index], -1);
}

// The request.

void Call::receive(Buffer& message) {
  if (!signature().client_streams) {
    if (!payload_.request().empty()) return fail(wrong_message_count(binding_));
    return payload_.request().swap(message);
  }
  open_streams();
  intake().end_arrival();
  channel_->deliver(message);
  begin();
}

void Call::begin() {
  if (!signature().client_streams || placement_.away()) return;
  if (Status s = intercept(); !s.ok()) return fail(std::move(s));
  open_streams();
  placement_.begin();
}

void Call::end_input() {
  if (signature().client_streams) {
    open_streams();
    channel_->end_input();
    return begin();
  }
  std::string_view bytes = payload_.request().view();
  if (bytes.empty()) return fail(wrong_message_count(binding_));
  accept(pop_message(bytes));
}

void Call::accept(Message message) {
  if (Status s = payload_.accept(message); !s.ok()) return fail(std::move(s));
  if (objects_) [[unlikely]] {
    if (Status s = objects_->settle_turn(); !s.ok()) return fail(std::move(s));
  }
  if (!route_->interceptors.empty() && payload_.is_decoded()) [[unlikely]] {
    if (Status s = intercept(); !s.ok()) return fail(std::move(s));
  }
  if (binding_.method.coroutine || signature().server_streams) open_streams();
  placement_.begin();
}

Status Call::intercept() {
  return interception_.before(route_->interceptors, context_,
                              signature().client_streams ? Value() : payload_.arguments());
}

void Call::open_streams() {
  if (channel_) return;
  channel_ = std::make_unique<Channel>(*this);
  invocation_.stream = channel_.get();
  if (!binding_.method.coroutine) return;
  coroutine_ = Coroutine::make(*this, placement_.make_strand());
  invocation_.stream = &coroutine_->stream();
}

bool Call::wants_input() { return (!channel_ || channel_->note_arrival()) && !intake().waiting(); }

void Call::resume_input() {
  if (!reported_ && channel_->end_pause() && !intake().waiting()) observer_->on_input_wanted();
}

bool Call::starves() const { return channel_ && channel_->starves(); }

void Call::sent(std::size_t bytes) { channel_->sent(bytes); }

void Call::drain() {
  context_.draining = true;
  if (context_.on_drain != nullptr) context_.on_drain->run();
}

// The method.

Status Call::check_before_start(Clock::time_point now) {
  if (const auto deadline = context_.deadline()) {
    if (now >= *deadline) return deadline_passed();
    if (placement_.would_finish_late(now, *deadline)) {
      return {Code::deadline_exceeded, "the call waited too long to finish in time"};
    }
  }
  if (payload_.is_decoded() || is_abandoned()) return {};
  if (Status s = payload_.decode_late(); !s.ok()) return s;
  return intercept();
}

bool Call::invoke() {
  const bool has_deadline = context_.deadline().has_value();
  const auto now = has_deadline || placement_.timed() ? Clock::now() : Clock::time_point();
  if (has_deadline || !payload_.is_decoded()) invocation_.status = check_before_start(now);
  if (objects_ && invocation_.status.ok()) [[unlikely]] {
    invocation_.status = objects_->find_room();
  }
  if (!invocation_.status.ok() || (state_.fetch_or(started) & cancelled) != 0) {
    payload_.drop_values();
    return true;
  }
  placement_.note_start(now);

  std::array<void*, max_parameters> slots;
  payload_.bind(invocation_, slots);
  invocation_.context = &context_;
  std::exception_ptr thrown;
  try {
    const RunningCall running(this);
    invocation_.object = signature().takes_self ? objects_->receiver() : binding_.object();
    const auto scopes = context_.thread_scopes ? context_.thread_scopes->enter_all() : nullptr;
    if (coroutine_) {
      coroutine_->strand().thread_scopes = context_.thread_scopes;
      const Strand::Entered entered(coroutine_->strand());
      binding_.method.thunk(binding_.callable, invocation_);
      return false;
    }
    binding_.method.thunk(binding_.callable, invocation_);
  } catch (...) {
    thrown = std::current_exception();
  }
  conclude(thrown);
  return true;
}

void Call::conclude(const std::exception_ptr& thrown) {
  placement_.note_end();
  // Nobody is listening, and a coroutine unwinds by throwing.
  if (!coroutine_ || (state_ & cancelled) == 0) invocation_.status = status_after(thrown);
  // A detail may share data with the object, so it is read within the turn.
  if (!invocation_.status.details().empty()) [[unlikely]] {
    invocation_.status = with_sendable_details(invocation_.status);
  }
  payload_.drop_values();
}

Status Call::status_after(const std::exception_ptr& thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
    // A stream that was cut short must not look complete.
    Status status =
        channel_ && invocation_.status.ok() ? channel_->failure() : std::move(invocation_.status);
    return !status.ok() || signature().server_streams ? status : payload_.make_reply(invocation_);
  } catch (...) {
    return binding_.status_for_current_exception();
  }
}

void Call::signal_lane(unsigned bits) {
  // With no channel this is the only news that there will ever be.
  if (!channel_ || (state_.fetch_or(bits | lane_notified) & lane_notified) == 0) {
    lane_.loop().post(news_);
  }
}

// The outcome.

void Call::read_news() {
  const unsigned state = channel_ ? state_.fetch_and(~lane_notified) : returned;
  if (channel_) pass_on_messages();
  placement_.note_news((state & returned) != 0);
}

void Call::pass_on_messages() {
  auto [messages, coming_bytes, made] = channel_->take_output();
  if (!made.empty()) {
    std::ranges::copy(made, std::back_inserter(channel_->unsettled));
    // Gathered items leave with the outcome, or not at all.
    if (reported_ || !placement_.gathers())
      deliver_item_objects(reported_ ? 0 : made.back().item + 1);
  }
  try {
    while (!reported_ && !messages.empty())
      observer_->on_messages(context_.headers, messages.pop());
  } catch (const std::bad_alloc&) {
    fail(out_of_memory());
  }
  // Not sooner: a worker would see room that is not there.
  if (coming_bytes != 0) share_.add_coming(-coming_bytes);
  resume_input();
}

void Call::complete() {
  interception_.after(context_, invocation_.status);
  report({std::move(invocation_.status), (state_.load(std::memory_order_relaxed) & started) != 0,
          payload_.take_reply(), context_.headers, context_.trailers});
  delete this;
}

void Call::fail(Status status) {
  if (reported_) return;
  const bool had_started = (state_.fetch_or(cancelled) & started) != 0;
  const bool away = placement_.away();
  if (away) {
    context_.request_stop(*lane_.pipeline().own_workers());
    if (channel_) channel_->close(status);
    if (coroutine_) coroutine_->cancel();
  }
  if (!away || reads_items()) intake().end_arrival();
  if (away) {
    if (!route_->interceptors.empty()) interception_.note_failure(status);
    return report({std::move(status), had_started, {}, no_metadata, no_metadata});
  }
  interception_.after(context_, status);
  report({std::move(status), had_started, {}, context_.headers, context_.trailers});
  placement_.dispose();
}

void Call::abandon() {
  observer_ = nullptr;
  fail({Code::cancelled, "the caller has gone"});
}

void Call::expire() {
  // What the method wrote in time still goes out.
  if (channel_ && placement_.away()) pass_on_messages();
  fail(deadline_passed());
}

void Call::report(Outcome outcome) {
  if (std::exchange(reported_, true)) return;
  Timer::unlink();
  if (!outcome.status.ok()) outcome.status = presentable(outcome.status, outcome.trailers);
  if (!outcome.status.details().empty() && format() == Format::json_with_int64_strings) {
    outcome.status = with_int64_strings_in_details(outcome.status);
  }
  const Clock::duration took = lane_.now() - opened_at_;
  route_->stats->calls[static_cast<std::size_t>(outcome.status.code())].add();
  route_->stats->call_time.record(took);
  if (const AccessLog* log = lane_.pipeline().access_log()) [[unlikely]] {
    log->write(binding_.name, *origin_, permit_.caller(), outcome.status.code(), took);
  }
  if (observer_ == nullptr) return deliver_item_objects(0);
  const bool succeeded = outcome.status.ok();
  try {
    observer_->on_finish(outcome);
  } catch (const std::bad_alloc&) {
    outcome.reply = {};
    outcome.status = out_of_memory();
    outcome.undelivered = true;
    observer_->on_finish(outcome);
  }
  if (!objects_) return;
  deliver_item_objects(outcome.undelivered ? 0 : outcome.items_delivered);
  // After a failure the method may still be running, and what it makes goes with the call.
  if (succeeded) deliver_objects(objects_->take_made(), !outcome.undelivered);
}

void Call::deliver_item_objects(std::size_t items) {
  if (!channel_) return;
  std::vector<ReferenceId> delivered;
  std::vector<ReferenceId> dropped;
  for (const auto& [id, item] : std::exchange(channel_->unsettled, {})) {
    (item < items ? delivered : dropped).push_back(id);
  }
  deliver_objects(delivered, true);
  deliver_objects(dropped, false);
}

void Call::deliver_objects(std::span<const ReferenceId> made, bool delivered) {
  if (made.empty()) return;
  if (!delivered) return lane_.pipeline().objects().release_undelivered(made);
  if (objects_->is_leased()) lane_.watch_leases();
}

}  // namespace byname::detail
