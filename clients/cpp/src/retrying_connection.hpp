#pragma once

#include <byname/client/detail/byte_channel.hpp>
#include <byname/schema/dispatcher.hpp>

namespace byname::detail::remote {

/// Whether the server refused the signature that the request was encoded for, so that it may be
/// bound anew and sent again. It counts that as one more time.
bool may_rebind(EncodedRequest& request, const AttemptOutcome& outcome);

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
