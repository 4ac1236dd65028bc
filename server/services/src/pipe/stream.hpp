#pragma once

#include <byname/call/call.hpp>
#include <byname/memory/buffer_queue.hpp>
#include <byname/schema/dispatcher.hpp>

namespace byname::detail {

/// The credit of a stream that a pipe carries, each way, and the items that come before its call
/// has started. Only for the lane. Any function may end the call.
class PipeStream {
 public:
  PipeStream(Lane& lane, Share& share) : lane_(lane), early_hold_(share, Holding::aside) {}

  bool has_started() const { return started_; }
  void start(Call& call);
  /// The call has been answered.
  void stop() { call_ = nullptr; }

  void take(const v1::StreamPart& part);
  /// What to add to the caller's credit now; often nothing.
  std::uint64_t take_credit();

  void note_sent(std::size_t bytes) {
    output_credit_ -= static_cast<std::int64_t>(bytes);
    unreported_ += bytes;
  }
  /// Lets the method make more items, if it may. Returns false if only the connection's replies
  /// are in its way.
  bool resume_output();
  void fail(Status reason);

 private:
  void pass_on_input();

  Lane& lane_;
  Call* call_ = nullptr;
  bool started_ = false;
  Status failure_;

  BufferQueue early_;
  Hold early_hold_;
  bool ends_ = false;
  bool ended_ = false;
  std::size_t credit_owed_ = 0;

  std::int64_t output_credit_ = v1::first_stream_credit;
  std::size_t unreported_ = 0;
};

}  // namespace byname::detail
