#include "retrying_connection.hpp"

#include <byname/client/detail/remote_types.hpp>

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
  StringOutput encoded;
  if (const Status status = message_codec<Question>().encode(&question, encoded); !status.ok()) {
    throw Error(Code::invalid_argument, std::string(status.message()));
  }
  EncodedRequest request;
  request.options = like.options;
  request.deadline = like.deadline;
  request.bytes = EncodedBytes(encoded.take());
  Answer answer;
  exchange(&route, request, [&answer](std::string_view reply) {
    Scratch scratch;
    Decoding decoding{.scratch = scratch, .refuse_unknown = false};
    return message_codec<Answer>().decode(reply, &answer, decoding);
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

Result<Deadline> RetryingConnection::next_attempt(EncodedRequest& request,
                                                  AttemptOutcome outcome) const {
  const Code code = outcome.status.code();
  if (outcome.not_started && (code == Code::unavailable || outcome.overloaded)) {
    const auto when = request.backoff.next(patience_, request.deadline, outcome.overloaded);
    if (when) return *when;
  }
  if (outcome.not_started && code == Code::unimplemented && request.target &&
      request.rebinds++ < most_rebinds) {
    try {
      auto binding = request.target->rebind(*this, request);
      request.bytes = binding->encode_again(*request.binding, request.bytes.view());
      request.binding = std::move(binding);
      return Deadline::clock::now();
    } catch (const Error& error) {
      return Status(error.code(), error.what());
    } catch (const std::exception& from_hook) {
      return Status(Code::invalid_argument, from_hook.what());
    }
  }
  return std::move(outcome.status);
}

}  // namespace byname::detail::remote
