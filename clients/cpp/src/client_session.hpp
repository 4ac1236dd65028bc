#pragma once

#include <functional>
#include <thread>

#include "batcher.hpp"
#include "target.hpp"

namespace byname::detail::remote {

/// What the copies of a client share: the connection, the methods resolved so far, and the thread.
class ClientSession {
 public:
  ClientSession(std::shared_ptr<ByteChannel> channel, const ClientOptions& options);
  ~ClientSession();

  const RetryingConnection& connection() const { return *connection_; }

  /// Resolves the name now, for a target of the caller's own. Throws `Error`.
  std::shared_ptr<Target> resolve(std::string_view name, Usage usage,
                                  const EncodedRequest& like) const;
  /// The kept target for this usage of the name, resolved on first use. Throws `Error`.
  std::shared_ptr<Target> find(std::string_view name, Form form, Arguments arguments, Type reply,
                               const EncodedRequest& like);

  /// Sends a call that is ready: on this thread if it blocks and is alone, otherwise in a batch.
  void send(const std::shared_ptr<PendingCall>& call, bool blocking);
  void cancel(const std::shared_ptr<PendingCall>& call) { batcher_->cancel(call); }
  /// From now on, the server's pings are answered even while no caller waits.
  void answer_pings();

 private:
  /// Views of the keys of `known_`, the oldest first.
  using Names = std::list<std::string_view>;

  struct Known {
    /// The parameters as first seen.
    std::vector<std::string> positions;
    std::vector<std::shared_ptr<Target>> targets;
    /// Its place in `resolved_` or `lapsed_`.
    Names::iterator place;
  };

  std::shared_ptr<Target> kept(std::string_view name, Form form, Arguments arguments,
                               Type reply) const;
  /// Keeps a target for the name. Older names make way for it.
  void keep(std::string_view name, std::vector<std::string> positions,
            std::shared_ptr<Target> target);

  const std::shared_ptr<const RetryingConnection> connection_;
  std::mutex mutex_;
  std::map<std::string, Known, std::less<>> known_;
  /// The names that have targets, and those that have only positions.
  Names resolved_;
  Names lapsed_;

  std::atomic<bool> calling_directly_ = false;
  const std::shared_ptr<Batcher> batcher_;
  std::once_flag thread_started_;
  std::thread thread_;
  std::once_flag keeper_started_;
  std::jthread keeper_;
};

}  // namespace byname::detail::remote
