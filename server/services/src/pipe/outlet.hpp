#pragma once

#include <boost/intrusive/list.hpp>
#include <byname/call/objects/callback_line.hpp>

#include "carried_call.hpp"

namespace byname::detail {

/// One call of a pipe.
struct PipeCall : CarriedCall, boost::intrusive::list_base_hook<>, Pooled {
  virtual ~PipeCall() = default;
};

/// All that a pipe writes. Replies that are made in one round of the lane leave as one batch.
class PipeOutlet {
 public:
  /// `progress` is raised when calls have left.
  PipeOutlet(Call& carrier, bool paced, Signal& progress);
  PipeOutlet(const PipeOutlet&) = delete;
  PipeOutlet& operator=(const PipeOutlet&) = delete;
  ~PipeOutlet();

  bool empty() const { return answered_.empty(); }
  /// Null unless the pipe is paced.
  const std::shared_ptr<CallbackLine>& callbacks() const { return callbacks_; }
  void set_max_reply_bytes(std::size_t bytes);
  /// RESOURCE_EXHAUSTED if something of this size cannot be sent.
  Status check_size(std::size_t bytes) const;

  /// Takes the call over.
  void add_reply(PipeCall& call);
  /// Sends a stream's items now. It fails at the first that is too large.
  Status send_items(std::uint64_t tag, const HeaderBlock& headers, std::string_view messages);
  void give_stream_credit(std::uint64_t tag, std::uint64_t bytes);
  void give_credit(std::size_t bytes);
  /// Sends a message at the end of the round, even an empty one.
  void send_soon();
  void send_ping();
  /// Once, however often it is called.
  void send_drain_notice();

 private:
  struct Flush;

  std::size_t batch_limit() const;
  void send_callbacks();
  void send_batch();
  void put_replies();
  /// Sends `message`, whose contents take about so many bytes, and empties it.
  void put_aside(v1::PipeReply& message, std::size_t bytes);
  /// Tells the caller of a message that may be long in coming.
  void announce(std::size_t bytes);
  void put_batch();

  Channel& channel_;
  const Payload& payload_;
  Lane& lane_;
  const bool paced_;
  Signal& progress_;
  std::shared_ptr<CallbackLine> callbacks_;
  boost::intrusive::list<PipeCall> answered_;
  Hold answered_hold_;
  std::size_t batch_bytes_ = 0;
  std::size_t max_reply_bytes_ = SIZE_MAX;
  /// The next message, but for its replies.
  v1::PipeReply batch_;
  Flush* flush_ = nullptr;
};

}  // namespace byname::detail
