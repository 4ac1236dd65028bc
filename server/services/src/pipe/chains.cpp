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
    v1::CallRequest& kept = lines_[key].emplace_back(share_, call, came_at).call;
    // Only earlier calls are left, so that none can wait for itself.
    std::erase_if(kept.after, std::not_fn(is_unanswered));
    if (!behind) blocks(key, kept);
  }
  if (!call.result_reference.empty()) makers_.insert(call.tag);
  return waits;
}

bool PipeChains::blocks(Key line, v1::CallRequest& call) {
  while (!call.after.empty() && !makers_.contains(call.after.back())) call.after.pop_back();
  if (!call.after.empty()) blocked_by_.emplace(call.after.back(), line);
  return !call.after.empty();
}

void PipeChains::unblock(std::uint64_t tag) {
  if (makers_.erase(tag) == 0) return;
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
      for (; !calls.empty() && !blocks(key, calls.front().call); calls.pop_front()) {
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
