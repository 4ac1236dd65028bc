#pragma once

#include <byname/call/budget/share.hpp>
#include <byname/codec/scratch.hpp>
#include <byname/reflection/function_ref.hpp>
#include <byname/schema/dispatcher.hpp>
#include <list>
#include <span>

namespace byname::detail {

/// Points the views in `call` at copies in `text`, and returns the size of all that it holds.
std::size_t copy_views(v1::CallRequest& call, Scratch& text);

/// The calls that a pipe has read and has no room to start, in order.
class PipeBacklog {
 public:
  explicit PipeBacklog(Share& share) : hold_(share, Holding::aside) {}

  bool empty() const { return batches_.empty(); }
  /// The encoded size of the batches that its calls came in.
  std::size_t batch_bytes() const { return batch_bytes_; }

  /// Copies what is left of a batch, which must be something.
  void add(std::span<const v1::CallRequest> calls, std::size_t batch_bytes, Clock::time_point now);
  /// Offers calls, with the time when each came, until `start` returns false for one. Returns the
  /// size of the batches that have ended.
  std::size_t start_some(FunctionRef<bool(const v1::CallRequest&, Clock::time_point)> start);
  /// Offers every call likewise, and takes out those for which `answer` returns true.
  void answer_some(FunctionRef<bool(const v1::CallRequest&, Clock::time_point)> answer);

 private:
  struct Batch {
    Scratch text;
    std::vector<v1::CallRequest> calls;
    std::size_t next = 0;
    std::size_t encoded_bytes = 0;
    std::size_t held_bytes = 0;
    Clock::time_point came_at;
  };

  std::list<Batch> batches_;
  std::size_t batch_bytes_ = 0;
  Hold hold_;
};

}  // namespace byname::detail
