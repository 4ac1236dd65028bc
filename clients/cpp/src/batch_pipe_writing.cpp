#include <algorithm>

#include "batch_pipe.hpp"
#include "pipe_items.hpp"

namespace byname::detail::remote {
namespace {

/// About how many bytes a call takes, beyond what every part does.
std::size_t size_of_call(const PendingCall& call) {
  constexpr std::size_t entry_overhead = 16;
  std::size_t size = call.bytes.size();
  if (call.binding->route().id == 0) size += call.binding->name().size();
  if (call.attachments) {
    size += entry_overhead * call.attachments->functions.size();
    for (const auto& object : call.attachments->objects)
      size += object->pending ? entry_overhead : 0;
  }
  if (!call.options) return size;
  for (const auto& [key, value] : call.options->metadata) {
    size += entry_overhead + key.size() + value.size();
  }
  return size;
}

}  // namespace

void BatchPipe::write(CallQueue* waiting) {
  if (writing_ || closed_) return;
  now_ = Deadline::clock::now();
  callbacks_.fill(batch_);
  fill_releases();
  // The server applies a message's releases before its calls, and no call may pass a release.
  if (releases_.empty()) {
    fill_calls(nested_calls);
    // Calls wait here, where they can be cancelled and their deadlines count.
    if (credit_ > 0 || idle()) {
      fill_calls(own_calls);
      if (!retired_ && waiting != nullptr) fill_calls(*waiting);
    }
  }
  fill_streams();
  if (!batch_.empty() || owes_message_) {
    const bool has_calls = !batch_.message.calls.empty();
    batch_.flush(stream_->outgoing());
    const std::size_t size = stream_->outgoing().size();
    if (has_calls) credit_ -= static_cast<std::int64_t>(size);
    largest_sent_ = std::max(largest_sent_, size);
    stream_->write();
    owes_message_ = false;
    writing_ = true;
  } else if (retired_ && !needed()) {
    stream_->close();
    writing_ = closed_ = true;
  }
}

void BatchPipe::fill_releases() {
  for (; !releases_.empty() && batch_.make_room(0); releases_.pop_front()) {
    batch_.message.release.push_back(batch_.keep(EncodedBytes(std::move(releases_.front()))));
  }
}

void BatchPipe::fill_calls(CallQueue& queue) {
  while (!queue.empty()) {
    std::shared_ptr<PendingCall>& call = queue.front();
    const Next next = call->settled ? Next::skip : owner_.prepare(call, *this);
    if (next == Next::wait) return;
    if (next == Next::send) {
      if (!batch_.make_room(size_of_call(*call))) return;
      add_call(std::move(call));
    }
    queue.pop_front();
    if (next == Next::skip_and_stop) return;
  }
}

void BatchPipe::fill_streams() {
  for (; !poked_.empty(); poked_.pop_front()) {
    const auto found = in_flight_.find(poked_.front());
    if (found == in_flight_.end() || found->second->resolving) continue;
    if (!found->second->attachments->stream->fill(batch_, found->first)) return;
  }
}

Status BatchPipe::check_size(const PendingCall& call) const {
  return batch_.check_size(size_of_call(call), "the call");
}

void BatchPipe::ask(const std::shared_ptr<PendingCall>& call, EncodedBytes question) {
  if (!batch_.make_room(question.size())) return;
  v1::CallRequest& message = batch_.add_call(*call, now_);
  message.name = "byname.v1.Dispatcher.Resolve";
  message.protobuf = batch_.keep(std::move(question));
  call->resolving = true;
  note_written(call, message);
}

void BatchPipe::add_call(std::shared_ptr<PendingCall> call) {
  v1::CallRequest& message = batch_.add_call(*call, now_);
  const GrpcRoute& route = call->binding->route();
  message.id = route.id;
  if (route.id == 0) message.name = call->binding->name();
  if (route.format == Format::json) {
    message.json = call->bytes.view();
  } else {
    message.protobuf = call->bytes.view();
  }
  if (call->attachments) add_attachments(*call, message);
  if (!message.after.empty() || (!chains_.empty() && chains_.contains(call->chain))) {
    message.chain = call->chain;
    ++chains_[call->chain];
    call->chained = true;
  }
  note_written(std::move(call), message);
}

void BatchPipe::add_attachments(const PendingCall& call, v1::CallRequest& message) {
  Attachments& attachments = *call.attachments;
  const bool holds = !attachments.objects.empty() || !attachments.functions.empty() ||
                     call.binding->gives_objects();
  has_held_ = has_held_ || holds;
  if (holds || attachments.stream) attachments.link = link_;

  for (const std::shared_ptr<HeldReference>& object : attachments.objects) {
    if (object->pending) message.after.push_back(object->maker_tag);
  }
  std::ranges::sort(message.after);
  message.after.erase(std::ranges::unique(message.after).begin(), message.after.end());
  attachments.followed_others = !message.after.empty();

  if (HeldReference* const promised = attachments.promised.get()) {
    message.result_reference = promised->reference;
    promised->link = link_;
    promised->maker_tag = call.tag;
    claims_calls_ = claims_calls_ || retired_;
  }
  if (!attachments.functions.empty()) callbacks_.give(call, message, batch_);
  if (!attachments.stream) return;
  message.streams = true;
  if (attachments.has_receiver && call.binding->client_streaming()) {
    message.metadata.push_back({v1::self_key, attachments.objects.front()->reference});
  }
  attachments.stream->start(call.binding);
}

void BatchPipe::note_written(std::shared_ptr<PendingCall> call, v1::CallRequest& message) {
  if (call->attachments && call->attachments->within_link == link_) {
    message.within = call->attachments->within;
  }
  unused_ = false;
  call->in_flight = true;
  in_flight_.emplace(message.tag, std::move(call));
}

}  // namespace byname::detail::remote
