#include "pipe/backlog.hpp"

#include <algorithm>

namespace byname::detail {

std::size_t copy_views(v1::CallRequest& call, Scratch& text) {
  std::size_t bytes = std::span(call.metadata).size_bytes() + std::span(call.after).size_bytes() +
                      std::span(call.callbacks).size_bytes();
  const auto keep = [&](std::string_view& view) {
    view = text.keep(view);
    bytes += view.size();
  };
  keep(call.name);
  keep(call.protobuf);
  keep(call.result_reference);
  if (call.json) keep(*call.json);
  for (v1::MetadataEntry& entry : call.metadata) {
    keep(entry.key);
    keep(entry.value);
  }
  return bytes;
}

void PipeBacklog::add(std::span<const v1::CallRequest> calls, std::size_t batch_bytes,
                      Clock::time_point now) {
  std::list<Batch> added(1);
  Batch& batch = added.front();
  batch.calls.assign(calls.begin(), calls.end());
  std::size_t copied = 0;
  for (v1::CallRequest& call : batch.calls) copied += copy_views(call, batch.text);
  batch.encoded_bytes = batch_bytes;
  batch.held_bytes = std::max(batch_bytes, copied) + calls.size_bytes();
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
