#include <fmt/format.h>

#include <algorithm>
#include <byname/client/detail/remote_types.hpp>
#include <byname/http/messages.hpp>
#include <byname/schema/error_details.hpp>

#include "batcher.hpp"
#include "dispatcher_messages.hpp"
#include "late_binding.hpp"
#include "pipe_items.hpp"

namespace byname::detail::remote {
namespace {

AttemptOutcome outcome_in(const v1::CallReply& reply) {
  std::vector<ErrorDetail> details;
  for (const v1::ErrorDetail& detail : reply.details) {
    details.push_back(received_detail(detail.type, detail.protobuf, detail.json.value_or("")));
  }
  return {.status = {to_code(reply.code), std::string(reply.message), std::move(details)},
          .not_started = reply.not_started,
          .overloaded = reply.overloaded};
}

/// Items that the caller wrote are not kept, so such a call is never sent again.
bool has_lost_items(const PendingCall& call) {
  return call.binding && call.binding->client_streaming() && call.attachments->stream->started();
}

/// Decides what a promised object is, now that its maker has succeeded with these objects.
void keep_promise(HeldReference& promised, const ObjectList& objects, const std::string& maker) {
  if (std::ranges::none_of(objects, [&](const auto& each) { return each.get() == &promised; })) {
    promised.link.reset();
    promised.is_null = true;
    promised.failure = {Code::invalid_argument,
                        fmt::format("this call uses the result of {}, which was null", maker)};
  }
  promised.pending = false;
}

}  // namespace

void Batcher::answer(const Call& call, const v1::CallReply& reply, BatchPipe& pipe) {
  if (reply.code == 0 && std::exchange(call->resolving, false)) {
    return call->settled ? let_go(*call) : take_signature(call, reply.protobuf);
  }
  if (!call->settled && !call->resolving) {
    call->reply_metadata.clear();
    for (const auto& [key, value] : reply.metadata) call->reply_metadata.emplace_back(key, value);
  }
  if (reply.code != 0) return answer_lost(call, outcome_in(reply));
  Status status = take_result(*call, reply.json.value_or(reply.protobuf), pipe);
  call->settled ? let_go(*call) : finish(call, std::move(status));
}

/// A call that was given up still has its objects taken, so that they are released.
Status Batcher::take_result(PendingCall& call, std::string_view reply, BatchPipe& pipe) {
  const UsageBinding& binding = *call.binding;
  if (binding.server_streaming()) return {};
  ObjectList objects = adopt_results(call, reply, pipe.link());
  Attachments* const attachments = call.attachments.get();
  if (attachments != nullptr && attachments->promised) {
    keep_promise(*attachments->promised, objects, binding.name());
    return {};
  }
  if (call.settled) return {};
  if (attachments != nullptr && attachments->stream) {
    attachments->stream->receive(reply, std::move(objects));
    return {};
  }
  if (objects.empty()) return binding.decode(reply, call.result);
  const ObjectScope scope(objects, session.lock(),
                          attachments != nullptr ? attachments->inherited : nullptr);
  return binding.decode(reply, call.result);
}

void Batcher::take_signature(const Call& call, std::string_view reply) {
  Status status = try_binding([&] {
    v1::ResolveReply answer;
    decode_answer(reply, answer).check();
    v1::check_types(answer.method).check();
    bind_to(*call, std::move(answer.method), methods_);
  });
  if (!status.ok() || has_only_resolved(*call)) finish(call, std::move(status));
}

void Batcher::answer_lost(const Call& call, AttemptOutcome outcome) {
  Attachments* const attachments = call->attachments.get();
  if (attachments != nullptr) {
    attachments->link.reset();
    if (attachments->promised) attachments->promised->link.reset();
  }
  const bool was_resolving = std::exchange(call->resolving, false);
  if (call->settled) return let_go(*call);
  if (shutting_down_) return give_up(call, client_closed());
  if (was_resolving) {
    // It has kept its place in its queue.
    const std::optional<Deadline> when = retry_time(*call, outcome);
    if (!when) return finish(call, std::move(outcome.status));
    call->not_before = *when;
    return;
  }
  if (attachments != nullptr && attachments->followed_others && outcome.not_started &&
      outcome.status.code() == Code::not_found) {
    if (fail_for_objects(call)) return;
    // Its maker was refused, and is being sent again.
    if (!has_lost_items(*call) && std::ranges::any_of(attachments->objects, [](auto& each) {
          return each->pending.load();
        })) {
      return refused_.push_back(call);
    }
  }
  retry_or_fail(call, std::move(outcome));
}

bool Batcher::fail_for_objects(const Call& call) {
  if (!call->attachments) return false;
  for (const std::shared_ptr<HeldReference>& object : call->attachments->objects) {
    Status failure = object->failure;
    if (failure.ok() && object->link && object->link->pipe == nullptr) {
      failure = {Code::not_found,
                 "the object was released when its connection ended: " + object->link->why_ended};
    }
    if (failure.ok()) continue;
    // All that follow a failed link name that link, and not each other.
    if (call->attachments->promised) call->attachments->promised->failure = failure;
    finish(call, std::move(failure));
    return true;
  }
  return false;
}

std::optional<Deadline> Batcher::retry_time(PendingCall& call, const AttemptOutcome& outcome) {
  const std::optional<Deadline> when = connection_.retry_time(call, outcome);
  if (!when) return std::nullopt;
  const bool server_is_leaving = outcome.status.code() == Code::unavailable;
  if (server_is_leaving && !pipes_.empty() && pipes_.back().answered()) pipes_.back().retire();
  resume_ = std::max(resume_, *when);
  return when;
}

void Batcher::retry_or_fail(const Call& call, AttemptOutcome outcome) {
  if (shutting_down_) return give_up(call, client_closed());
  const bool lost_items = has_lost_items(*call);
  if (!lost_items && retry_time(*call, outcome)) return refused_.push_back(call);
  if (lost_items || !may_rebind(*call, outcome)) return finish(call, std::move(outcome.status));
  call->stale = true;
  refused_.push_back(call);
}

void Batcher::give_up(const Call& call, Status cause) {
  if (CallbackGroup* const group = callbacks_of(*call)) group->revoked = true;
  finish(call, std::move(cause));
}

void Batcher::finish(const Call& call, Status status) {
  if (call->deadline != no_deadline) deadlines_.erase({call->deadline, call->tag});
  call->status = std::move(status);
  call->settled = true;
  call->bytes.clear();
  if (!call->status.ok()) break_promise(*call, {});
  if (!call->in_flight) let_go(*call);
  if (callbacks_of(*call) == nullptr) conclude(*call);
  desk_.settled(*call);
  desk_.deliver(call);
}

void Batcher::let_go(PendingCall& call) {
  if (!call.attachments) return;
  Attachments& attachments = *call.attachments;
  attachments.promised.reset();
  attachments.unbound.reset();
  attachments.objects.clear();
  attachments.within_link.reset();
  attachments.link.reset();
  for (auto& [position, function] : attachments.functions) {
    if (function.use_count() == 1) desk_.discard(std::move(function));
  }
  attachments.functions.clear();
}

}  // namespace byname::detail::remote
