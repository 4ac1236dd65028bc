#include "pipe_batch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dispatcher_messages.hpp"

namespace byname::detail::remote {
namespace {

/// Few enough that both ends have a batch to work on at once.
constexpr std::size_t batch_bytes = 64 << 10;
/// About what protobuf's tags, lengths and numbers add to a part.
constexpr std::size_t part_overhead = 56;
/// The most that they, references and the message's own fields add to a part that travels alone.
constexpr std::size_t lone_overhead = 256;

}  // namespace

Status PipeBatch::check_size(std::size_t bytes, std::string_view what) const {
  if (bytes + lone_overhead <= max_request_bytes) return {};
  return {Code::resource_exhausted,
          fmt::format("{} takes {} bytes, which is over the server's --max-message-bytes ({})",
                      what, bytes + lone_overhead, max_request_bytes)};
}

bool PipeBatch::make_room(std::size_t bytes) {
  const std::size_t total = bytes_ + bytes + part_overhead;
  if (bytes_ > 0 && total > std::min(batch_bytes, max_request_bytes / 2)) return false;
  bytes_ = total;
  return true;
}

v1::CallRequest& PipeBatch::add_call(const PendingCall& call, Deadline now) {
  v1::CallRequest& request = message.calls.emplace_back();
  request.tag = call.tag;
  if (call.deadline != no_deadline) {
    const auto left = std::chrono::ceil<std::chrono::microseconds>(call.deadline - now);
    request.timeout_micros = std::max<std::int64_t>(left.count(), 1);
  }
  if (!call.options) return request;
  for (const auto& [key, value] : call.options->metadata) request.metadata.push_back({key, value});
  return request;
}

bool PipeBatch::empty() const {
  return message.calls.empty() && message.cancel.empty() && !message.ping &&
         message.release.empty() && message.callback_replies.empty() &&
         message.callback_credit == 0 && message.streams.empty();
}

void PipeBatch::flush(Output& output) {
  message_codec<v1::PipeRequest>().encode(&message, output).check();
  message.calls.clear();
  message.cancel.clear();
  message.ping = false;
  message.release.clear();
  message.callback_replies.clear();
  message.callback_credit = 0;
  message.streams.clear();
  bytes_ = 0;
  drafts_.clear();
}

}  // namespace byname::detail::remote
