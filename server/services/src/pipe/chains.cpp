#include "pipe/chains.hpp"

namespace byname::detail {

PipeChains::Waiting::Waiting(Share& share, const v1::CallRequest& original, Clock::time_point at)
    : call(original), came_at(at), hold(share, Holding::aside) {
  const std::size_t bytes = copy_views(call, text);
  hold.set(bytes > small_message_bytes ? Holding::request : Holding::aside,
           sizeof(Waiting) + bytes);
  ++share.open_calls;
}

bool PipeChains::hold_if_behind(const v1::CallRequest& call, Clock::time_point came_at) {
  const auto is_unanswered = [this](std::uint64_t tag) { return makers_.contains(tag); };
  const bool behind = call.chain != 0 && lines_.contains({call.chain, 0});
  const bool waits = behind || std::ranges::any_of(call.after, is_unanswered);
  if (waits) {
    const Key key{call.chain, call.chain != 0 ? 0 : ++last_serial_};
    Waiting& kept = lines_[key].emplace_back(share_, call, came_at);
    // It waits only for earlier calls, so that none can wait for itself.
    std::vector<std::uint64_t>& after = kept.call.after;
    kept.unchecked = after.size() - std::ranges::partition(after, is_unanswered).size();
    if (!behind) blocks(key, kept);
  }
  if (!call.result_reference.empty()) {
    makers_.insert(call.tag);
    failed_.erase(call.tag);
  }
  return waits;
}

bool PipeChains::blocks(Key line, Waiting& waiting) {
  for (; waiting.unchecked > 0; --waiting.unchecked) {
    const std::uint64_t tag = waiting.call.after[waiting.unchecked - 1];
    if (!makers_.contains(tag)) continue;
    blocked_by_.emplace(tag, line);
    return true;
  }
  return false;
}

void PipeChains::unblock(std::uint64_t tag, bool succeeded) {
  constexpr std::size_t most_remembered = 4096;
  if (makers_.erase(tag) == 0) return;
  if (!succeeded) {
    if (failed_.size() >= most_remembered) failed_.clear();
    failed_.insert(tag);
  }
  const auto [first, last] = blocked_by_.equal_range(tag);
  for (auto next = first; next != last; ++next) ready_.push_back(next->second);
  blocked_by_.erase(first, last);
}

void PipeChains::start_ready(FunctionRef<void(const v1::CallRequest&, Clock::time_point)> start) {
  while (!ready_.empty()) {
    for (const Key& key : std::exchange(ready_, {})) {
      const auto line = lines_.find(key);
      if (line == lines_.end()) continue;
      std::list<Waiting>& calls = line->second;
      for (; !calls.empty() && !blocks(key, calls.front()); calls.pop_front()) {
        start(calls.front().call, calls.front().came_at);
      }
      if (calls.empty()) lines_.erase(line);
    }
  }
}

void PipeChains::answer_some(FunctionRef<bool(const v1::CallRequest&, Clock::time_point)> answer) {
  // Any line may have a new front, so each is looked at again.
  blocked_by_.clear();
  ready_.clear();
  for (auto& [key, calls] : lines_) {
    calls.remove_if([answer](const Waiting& each) { return answer(each.call, each.came_at); });
    ready_.push_back(key);
  }
}

}  // namespace byname::detail
