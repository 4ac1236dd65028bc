#include "pipe_callbacks.hpp"

#include <fmt/format.h>

#include <byname/codec/utf8.hpp>
#include <byname/execution/log.hpp>
#include <byname/reflection/names.hpp>

#include "call_desk.hpp"

namespace byname::detail::remote {
namespace {

/// A callback's text must be fit for a protobuf string, or it would end the pipe.
Status sendable(Code code, std::string_view text) {
  constexpr std::size_t longest = 4096;
  return {code, text.size() <= longest && is_utf8(text) ? std::string(text) : quoted(text)};
}

Status attempt(CallbackRun& run, std::string& result) {
  try {
    const ObjectScope scope(run.objects, run.objects.empty() ? nullptr : run.link->session.lock(),
                            run.given->inherited);
    result = run.given->binding->run(*run.given->function, run.arguments);
    return {};
  } catch (const Error& error) {
    return sendable(error.code(), error.what());
  } catch (const std::invalid_argument& error) {
    return sendable(Code::invalid_argument, error.what());
  } catch (const std::exception& error) {
    return sendable(Code::unknown, error.what());
  } catch (...) {
    return {Code::unknown, "the callback threw something that is no std::exception"};
  }
}

/// The server is not waiting to hear, so the call that gave the callback fails in its place.
void report_unheard(const CallbackRun& run, const Status& failure) {
  CallbackGroup& group = *run.given->group;
  if (auto call = group.call.lock(); call && !group.concluded) {
    group.failure = failure;
    group.revoked = true;
    return run.link->desk->cancel(std::move(call), failure);
  }
  log(Severity::error, fmt::format("the callback {} threw {}", quoted(run.given->binding->name()),
                                   quoted(failure.message())));
}

}  // namespace

void CallbackRun::run() {
  CallbackAnswer answer{.link = link, .tag = tag};
  std::unique_lock running(given->group->running);
  const bool revoked = given->group->revoked;
  answer.status = revoked ? Status(Code::cancelled, "the call that gave the callback has failed")
                          : attempt(*this, answer.result);
  running.unlock();
  objects.clear();
  if (tag == 0) {
    if (!revoked && !answer.status.ok()) report_unheard(*this, answer.status);
    if (repaid) {
      link->callback_advance -= cost();
      return;
    }
    const auto debt = link->callback_debt += cost();
    if (debt < credit_step) return;
    answer.credit = link->callback_debt.exchange(0);
  }
  link->desk->answer(std::move(answer));
}

void PipeCallbacks::give(const PendingCall& call, v1::CallRequest& message, PipeBatch& batch) {
  const Attachments& attachments = *call.attachments;
  // Ids are never used twice, so a call that is sent again cannot have them in its own bytes.
  StringOutput request;
  request.append(message.protobuf);
  for (const auto& [position, function] : attachments.functions) {
    const CallbackBinding& binding = call.binding->callback(position);
    binding.encode_id(++last_id_, request);
    message.callbacks.push_back(last_id_);
    given_[last_id_] = std::make_shared<const GivenCallback>(
        GivenCallback{function, std::shared_ptr<const CallbackBinding>(call.binding, &binding),
                      attachments.group, attachments.inherited, parent_of_results(call)});
  }
  message.protobuf = batch.keep(EncodedBytes(request.take()));
}

bool PipeCallbacks::receive(const v1::CallbackCall& call) {
  const std::size_t cost = call.tag == 0 ? call.protobuf.size() + v1::callback_cost : 0;
  if (cost > 0 && spent_ > most_overdrawn) return false;
  spent_ += cost;
  const auto found = given_.find(call.callback);
  if (found == given_.end()) {
    answer({nullptr, call.tag, {Code::not_found, "the caller has no such callback"}, {}, cost});
    return true;
  }
  const GivenCallback& given = *found->second;
  link_->desk->deliver(CallbackRun{
      found->second, link_, call.tag, std::string(call.protobuf),
      adopt_objects(given.binding->objects(), call.protobuf, link_, given.parent.lock())});
  return true;
}

void PipeCallbacks::drop(std::uint64_t id) {
  const auto found = given_.find(id);
  if (found == given_.end()) return;
  link_->desk->discard(std::move(found->second));
  given_.erase(found);
}

void PipeCallbacks::drop_all() {
  for (auto& [id, given] : given_) link_->desk->discard(std::move(given));
  given_.clear();
}

void PipeCallbacks::answer(CallbackAnswer answer) {
  credit_ += answer.credit;
  spent_ -= answer.credit;
  if (answer.tag != 0) answers_.push_back(std::move(answer));
}

void PipeCallbacks::fill(PipeBatch& batch) {
  batch.message.callback_credit += std::exchange(credit_, 0);
  for (; !answers_.empty(); answers_.pop_front()) {
    CallbackAnswer& answer = answers_.front();
    if (Status refusal = batch.check_size(answer.result.size(), "the callback's result");
        !refusal.ok()) {
      answer.status = std::move(refusal);
      answer.result.clear();
    }
    if (!batch.make_room(answer.result.size() + answer.status.message().size())) return;
    v1::CallbackReply& reply = batch.message.callback_replies.emplace_back();
    reply.tag = answer.tag;
    reply.code = static_cast<std::int32_t>(answer.status.code());
    if (answer.status.ok()) {
      reply.protobuf = batch.keep(EncodedBytes(std::move(answer.result)));
    } else {
      reply.message = batch.keep(EncodedBytes(std::string(answer.status.message())));
    }
  }
}

}  // namespace byname::detail::remote
