#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <map>

#include "pipe/backlog.hpp"

namespace byname::detail {

/// A pipe's calls that wait for objects which earlier calls are to make, and those behind them.
class PipeChains {
 public:
  explicit PipeChains(Share& share) : share_(share) {}

  bool empty() const { return lines_.empty(); }
  /// For each call, in order. Returns false if it can start now, and otherwise keeps a copy.
  bool hold_back(const v1::CallRequest& call, Clock::time_point came_at) {
    if (call.result_reference.empty() && call.after.empty() && lines_.empty()) return false;
    return hold_if_behind(call, came_at);
  }
  void note_answer(std::uint64_t tag, bool succeeded) {
    if (!makers_.empty()) unblock(tag, succeeded);
  }
  /// A maker that was cancelled as it ran may have its object for a moment longer.
  bool follows_failure(const v1::CallRequest& call) const {
    return std::ranges::any_of(call.after,
                               [this](std::uint64_t tag) { return failed_.contains(tag); });
  }
  bool has_ready() const { return !ready_.empty(); }
  /// `start` may lead to `note_answer`.
  void start_ready(FunctionRef<void(const v1::CallRequest&, Clock::time_point)> start);
  /// Offers every call, and takes out those for which `answer` returns true.
  void answer_some(FunctionRef<bool(const v1::CallRequest&, Clock::time_point)> answer);

 private:
  /// It counts as an open call.
  struct Waiting {
    Waiting(Share& share, const v1::CallRequest& original, Clock::time_point at);
    ~Waiting() { --hold.share().open_calls; }
    Scratch text;
    v1::CallRequest call;
    Clock::time_point came_at;
    Hold hold;
    /// How many of the first tags in `after` may be unanswered.
    std::size_t unchecked = 0;
  };
  /// A chain's number; or 0 and a serial number, for a call that is in none.
  using Key = std::pair<std::uint64_t, std::uint64_t>;

  bool hold_if_behind(const v1::CallRequest& call, Clock::time_point came_at);
  void unblock(std::uint64_t tag, bool succeeded);
  /// If the call still waits for a maker, notes that its line does.
  bool blocks(Key line, Waiting& waiting);

  Share& share_;
  /// The tags of unanswered calls that have named their results.
  boost::unordered_flat_set<std::uint64_t> makers_;
  /// The latest of those that failed.
  boost::unordered_flat_set<std::uint64_t> failed_;
  std::map<Key, std::list<Waiting>> lines_;
  std::multimap<std::uint64_t, Key> blocked_by_;
  std::vector<Key> ready_;
  std::uint64_t last_serial_ = 0;
};

}  // namespace byname::detail
