#include "retrying_connection.hpp"

#include <byname/client/detail/remote_types.hpp>

#include "attachments.hpp"
#include "dispatcher_messages.hpp"
#include "settings.hpp"
#include "target.hpp"

namespace byname::detail::remote {
namespace {

/// Replicas of two releases may each refuse the other's id for a while.
constexpr int most_rebinds = 4;

}  // namespace

std::optional<Deadline> Backoff::next(std::chrono::nanoseconds patience, Deadline deadline,
                                      bool overloaded) {
  const Deadline now = Deadline::clock::now();
  if (failures_ == 0) first_failure_ = now;
  // An attempt costs a server that is away nothing, but adds to an overloaded one's work.
  const int doublings = std::min(failures_, overloaded ? 8 : 6);
  const Deadline when = now + std::chrono::milliseconds((1 << doublings) - 1);
  // One attempt is free: a server that is draining has sent the client on to another.
  if (when >= deadline || (failures_++ > 0 && when - first_failure_ > patience)) return {};
  return when;
}

bool may_rebind(EncodedRequest& request, const AttemptOutcome& outcome) {
  return outcome.not_started && outcome.status.code() == Code::unimplemented && request.binding &&
         request.rebinds++ < most_rebinds;
}

RetryingConnection::RetryingConnection(std::shared_ptr<ByteChannel> channel,
                                       const ClientOptions& options)
    : channel_(std::move(channel)),
      patience_(options.wait_for_server),
      max_reply_bytes_(options.max_reply_bytes),
      keepalive_(keepalive_of(options)),
      list_(route_to("byname.v1.Dispatcher.List")),
      resolve_(route_to("byname.v1.Dispatcher.Resolve")) {}

template <class Answer, class Question>
Answer RetryingConnection::ask(const GrpcRoute& route, const Question& question,
                               const EncodedRequest& like) const {
  EncodedRequest request;
  request.options = like.options;
  request.deadline = like.deadline;
  request.bytes = encode_question(question);
  Answer answer;
  exchange(&route, request, [&answer](std::string_view reply) {
    return decode_answer(reply, answer);
  }).check();
  return answer;
}

v1::ListReply RetryingConnection::list(const v1::ListRequest& question,
                                       const EncodedRequest& like) const {
  auto answer = ask<v1::ListReply>(list_, question, like);
  for (const v1::ServiceInfo& service : answer.services) {
    for (const v1::MethodInfo& method : service.methods) {
      if (question.with_types) v1::check_types(method).check();
    }
  }
  return answer;
}

v1::ResolveReply RetryingConnection::resolve(const v1::ResolveRequest& question,
                                             const EncodedRequest& like) const {
  auto answer = ask<v1::ResolveReply>(resolve_, question, like);
  v1::check_types(answer.method).check();
  return answer;
}

Status RetryingConnection::call(EncodedRequest& request, void* result) const {
  return exchange(nullptr, request,
                  [&](std::string_view reply) { return request.binding->decode(reply, result); });
}

Status RetryingConnection::exchange(const GrpcRoute* fixed, EncodedRequest& request,
                                    ByteChannel::ReplyReader read_reply) const {
  for (;;) {
    AttemptOutcome outcome =
        channel_->call(fixed != nullptr ? *fixed : request.binding->route(), request, read_reply);
    if (outcome.status.ok()) return {};
    const Result<Deadline> when = next_attempt(request, std::move(outcome));
    if (!when.ok()) return when.status();
    channel_->pause(*when);
  }
}

std::optional<Deadline> RetryingConnection::retry_time(EncodedRequest& request,
                                                       const AttemptOutcome& outcome) const {
  const bool may_pass = outcome.status.code() == Code::unavailable || outcome.overloaded;
  if (!outcome.not_started || !may_pass) return std::nullopt;
  return request.backoff.next(patience_, request.deadline, outcome.overloaded);
}

Result<Deadline> RetryingConnection::next_attempt(EncodedRequest& request,
                                                  AttemptOutcome outcome) const {
  if (const auto when = retry_time(request, outcome)) return *when;
  if (!may_rebind(request, outcome)) return std::move(outcome.status);
  Status status = try_binding([&] {
    auto binding = request.target->binding();
    // Another call may have resolved the name since.
    if (binding == request.binding) {
      binding = request.target->rebind(resolve({binding->name()}, request).method);
    }
    encode_call_again(request, nullptr, std::move(binding));
  });
  if (!status.ok()) return status;
  return Deadline::clock::now();
}

}  // namespace byname::detail::remote
