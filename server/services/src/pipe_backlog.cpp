#include "pipe_backlog.hpp"

#include <algorithm>

namespace byname::detail {

void PipeBacklog::add(std::span<const v1::CallRequest> calls, std::size_t batch_bytes,
                      Clock::time_point now) {
  std::list<Batch> added(1);
  Batch& batch = added.front();
  const auto keep = [&batch](std::string_view& text) { text = batch.text.keep(text); };
  batch.calls.assign(calls.begin(), calls.end());
  for (v1::CallRequest& call : batch.calls) {
    keep(call.name);
    keep(call.protobuf);
    if (call.json) keep(*call.json);
    for (v1::MetadataEntry& entry : call.metadata) {
      keep(entry.key);
      keep(entry.value);
    }
  }
  batch.encoded_bytes = batch_bytes;
  batch.held_bytes = batch_bytes + calls.size_bytes();
  batch.came_at = now;
  batch_bytes_ += batch_bytes;
  hold_.set(hold_.bytes() + batch.held_bytes);
  batches_.splice(batches_.end(), added);
}

std::size_t PipeBacklog::start_some(
    FunctionRef<bool(const v1::CallRequest&, Clock::time_point)> start) {
  const std::size_t before = batch_bytes_;
  while (!batches_.empty()) {
    Batch& batch = batches_.front();
    while (batch.next < batch.calls.size() && start(batch.calls[batch.next], batch.came_at)) {
      ++batch.next;
    }
    if (batch.next < batch.calls.size()) break;
    batch_bytes_ -= batch.encoded_bytes;
    hold_.set(hold_.bytes() - batch.held_bytes);
    batches_.pop_front();
  }
  return before - batch_bytes_;
}

void PipeBacklog::answer_some(FunctionRef<bool(const v1::CallRequest&, Clock::time_point)> answer) {
  for (Batch& batch : batches_) {
    const auto goes = [&](const v1::CallRequest& call) { return answer(call, batch.came_at); };
    const auto first = batch.calls.begin() + static_cast<std::ptrdiff_t>(batch.next);
    batch.calls.erase(std::remove_if(first, batch.calls.end(), goes), batch.calls.end());
  }
}

}  // namespace byname::detail
