#pragma once

#include <thread>

#include "batcher.hpp"

namespace byname::detail::remote {

/// What the copies of a client share: the connection, the methods resolved so far, and the threads.
class ClientSession : public std::enable_shared_from_this<ClientSession> {
 public:
  ClientSession(std::shared_ptr<ByteChannel> channel, const ClientOptions& options);
  ~ClientSession();

  const RetryingConnection& connection() const { return batcher_->connection(); }
  MethodCache& methods() const { return batcher_->methods(); }
  CallDesk& desk() const { return batcher_->desk(); }

  bool has_interceptors() const { return !interceptors_.empty(); }
  /// Starts the interceptors, which may add to the request's metadata. Throws what they do.
  void intercept(std::string_view method, EncodedRequest& request) const;

  /// Whether the call may go by itself, on this thread, where nothing but its deadline ends it.
  bool may_go_alone(const PendingCall& call) const;
  /// Whether a blocking stream may have a gRPC stream of its own.
  bool may_stream_alone(const PendingCall& call) const;
  /// Sends a call that is ready: alone if it blocks and no other is in flight, otherwise in a
  /// batch. A blocking call has finished when this returns.
  void send(const std::shared_ptr<PendingCall>& call);
  /// From now on, the server's pings are answered even while no caller waits.
  void answer_pings();

  /// 32 hexadecimal digits that nobody could guess.
  std::string new_reference();

 private:
  void send_alone(PendingCall& call) const;

  const std::vector<ClientInterceptor> interceptors_;
  const std::shared_ptr<Batcher> batcher_;
  std::atomic<bool> calling_alone_ = false;
  std::once_flag thread_started_;
  std::thread thread_;
  std::once_flag keeper_started_;
  std::jthread keeper_;

  std::mutex random_mutex_;
  /// Bytes from the system that have yet to be used.
  std::vector<unsigned char> random_;
};

}  // namespace byname::detail::remote
