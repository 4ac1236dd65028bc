#pragma once

#include <byname/call/call.hpp>
#include <byname/schema/dispatcher.hpp>

namespace byname::detail {

inline Status cancelled_by_caller() { return {Code::cancelled, "the caller cancelled the call"}; }

/// A call that came inside a call to the Dispatcher, which is its transport. Only for the lane.
class CarriedCall : private CallObserver {
 public:
  CarriedCall() = default;
  CarriedCall(const CarriedCall&) = delete;
  CarriedCall& operator=(const CarriedCall&) = delete;

  /// `on_answer` is called once, perhaps before this returns. A timeout counts from `waited` ago.
  void start(Call& carrier, const v1::CallRequest& request, Clock::duration waited = {},
             PipeTerms* pipe = nullptr);
  /// Answers a call in place of starting it.
  void refuse(std::uint64_t tag, Status reason);
  void cancel();

  std::uint64_t tag() const { return tag_; }
  /// Null once it is answered.
  Call* call() const { return call_; }
  bool answered() const { return call_ == nullptr; }
  /// Once answered. The reply's views point into this.
  const Status& status() const { return status_; }
  std::string_view result() const;
  void fill(v1::CallReply& reply) const;
  /// A `PipeReply` of this reply alone, with its prefix, made around the result without copying it.
  Buffer take_as_batch(bool compressed);
  /// No less than the reply takes in a batch.
  std::size_t reply_bytes() const;
  /// Puts an error in place of a reply that cannot be sent.
  void refuse_reply(Status reason);

 protected:
  /// Abandons the call if it is still in flight.
  ~CarriedCall();
  virtual void on_answer() = 0;
  /// Its failure takes the place of the reply.
  virtual Status check_reply_size(std::size_t /*bytes*/) const { return {}; }

  /// With a stream's first item, so that the reply leaves them out.
  bool has_sent_headers_ = false;

 private:
  void on_finish(Outcome& outcome) override;

  Call* call_ = nullptr;
  std::uint64_t tag_ = 0;
  Format format_ = Format::protobuf;
  bool started_ = false;
  Status status_;
  Buffer reply_;
  HeaderBlock metadata_;
};

}  // namespace byname::detail
