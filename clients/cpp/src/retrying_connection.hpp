#pragma once

#include <byname/client/detail/byte_channel.hpp>
#include <byname/schema/dispatcher.hpp>

namespace byname::detail::remote {

/// The protobuf codec of a type that needs no adapting, such as one of the Dispatcher's messages.
template <class Message>
const Codec& message_codec() {
  // Never destroyed: a client's thread may outlive main.
  static const Codec* const codec = protobuf_codec(type_of<Message>()).release();
  return *codec;
}

/// Throws `Error` for a question that cannot travel.
template <class Question>
EncodedBytes encode_question(const Question& question) {
  StringOutput encoded;
  if (const Status status = message_codec<Question>().encode(&question, encoded); !status.ok()) {
    throw Error(Code::invalid_argument, std::string(status.message()));
  }
  return EncodedBytes(encoded.take());
}

/// A message's views point into `bytes`.
template <class Answer>
Status decode_answer(std::string_view bytes, Answer& answer) {
  Scratch scratch;
  Decoding decoding{.scratch = scratch, .refuse_unknown = false};
  return message_codec<Answer>().decode(bytes, &answer, decoding);
}

/// Whether the server refused the signature that the request was encoded for, so that it may be
/// bound anew and sent again. It counts that as one more time.
bool may_rebind(EncodedRequest& request, const AttemptOutcome& outcome);

/// Runs a step that binds or encodes a call, and gives what it throws as the call's failure.
Status try_binding(FunctionRef<void()> step);

/// A server as seen through a channel: the questions that it answers, and the one rule for when a
/// call may be sent again. Safe to share between threads.
class RetryingConnection {
 public:
  RetryingConnection(std::shared_ptr<ByteChannel> channel, const ClientOptions& options);

  ByteChannel& channel() const { return *channel_; }
  std::size_t max_reply_bytes() const { return max_reply_bytes_; }
  std::chrono::nanoseconds keepalive() const { return keepalive_; }

  /// These take their deadline and metadata from `like`, and throw `Error`.
  v1::ListReply list(const v1::ListRequest& question, const EncodedRequest& like) const;
  v1::ResolveReply resolve(const v1::ResolveRequest& question, const EncodedRequest& like) const;

  /// Makes a call on this thread, as many times as `next_attempt` allows.
  Status call(EncodedRequest& request, void* result) const;

  /// When to send again, as it is, a request that failed; or nothing. Only a request that never
  /// started is ever sent again.
  std::optional<Deadline> retry_time(EncodedRequest& request, const AttemptOutcome& outcome) const;
  /// The same, having waited to bind it anew if its id was refused; or the failure to report.
  Result<Deadline> next_attempt(EncodedRequest& request, AttemptOutcome outcome) const;

 private:
  template <class Answer, class Question>
  Answer ask(const GrpcRoute& route, const Question& question, const EncodedRequest& like) const;
  Status exchange(const GrpcRoute* fixed, EncodedRequest& request,
                  ByteChannel::ReplyReader read_reply) const;

  std::shared_ptr<ByteChannel> channel_;
  std::chrono::nanoseconds patience_;
  std::size_t max_reply_bytes_;
  std::chrono::nanoseconds keepalive_;
  GrpcRoute list_;
  GrpcRoute resolve_;
};

}  // namespace byname::detail::remote
