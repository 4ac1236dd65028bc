#pragma once

#include <byname/client/detail/pending_call.hpp>
#include <byname/schema/dispatcher.hpp>
#include <deque>

namespace byname::detail::remote {

/// Credit for items and callbacks goes back once this much is owed.
inline constexpr std::size_t credit_step = 64 << 10;
/// A server that sends this much without credit is faulty, and would exhaust the client's memory.
inline constexpr std::size_t most_overdrawn = 64 << 20;

/// The next message of a pipe, and the memory that it points into.
class PipeBatch {
 public:
  /// Fails for a part that the server would end the pipe over. `what` names it.
  Status check_size(std::size_t bytes, std::string_view what) const;
  /// Counts a part of about this size, unless it has to go in a later message.
  bool make_room(std::size_t bytes);
  /// Keeps the bytes until the message has been written.
  std::string_view keep(EncodedBytes bytes) {
    return drafts_.emplace_back(std::move(bytes)).view();
  }
  /// Adds a call with its tag, its deadline and its metadata.
  v1::CallRequest& add_call(const PendingCall& call, Deadline now);

  /// Whether it has nothing to say.
  bool empty() const;
  /// Encodes the message, and starts the next.
  void flush(Output& output);

  v1::PipeRequest message;
  /// The server's limit on a message, once it has said.
  std::size_t max_request_bytes = SIZE_MAX;

 private:
  std::size_t bytes_ = 0;
  std::deque<EncodedBytes> drafts_;
};

}  // namespace byname::detail::remote
