#include "pipe/outlet.hpp"

#include <fmt/format.h>

#include <byname/call/channel.hpp>

namespace byname::detail {
namespace {

/// A batch of replies is cut here, well under the 4 MiB that clients accept.
constexpr std::size_t max_batch_bytes = std::size_t{256} << 10U;
/// What a batch's own fields may add to its replies.
constexpr std::size_t batch_overhead = 16;
/// The most that tags, lengths and numbers add to a callback's call, or to a stream's part.
constexpr std::size_t part_overhead = 48;

}  // namespace

/// Apart from the pipe, which may end while this waits for the end of the round.
struct PipeOutlet::Flush final : Task, Pooled {
  explicit Flush(PipeOutlet* owner) : outlet(owner) {}
  void run() override {
    const std::unique_ptr<Flush> self(this);
    if (outlet == nullptr) return;
    outlet->flush_ = nullptr;
    outlet->send_batch();
  }
  PipeOutlet* outlet;
};

PipeOutlet::PipeOutlet(Call& carrier, bool paced, Signal& progress)
    : channel_(*carrier.channel()),
      payload_(carrier.payload()),
      lane_(carrier.lane()),
      paced_(paced),
      progress_(progress),
      answered_hold_(carrier.share(), Holding::reply) {
  if (!paced_) return;
  const auto on_outgoing = [this, &carrier] {
    try {
      send_callbacks();
    } catch (const std::bad_alloc&) {
      carrier.fail(out_of_memory());
    }
  };
  callbacks_ = std::make_shared<CallbackLine>(lane_.loop().inbox(), on_outgoing,
                                              lane_.options().stall_timeout);
  batch_.max_request_bytes = lane_.options().max_message_bytes;
  send_soon();
}

PipeOutlet::~PipeOutlet() {
  if (callbacks_) callbacks_->close();
  if (flush_ != nullptr) flush_->outlet = nullptr;
  answered_.clear_and_dispose(std::default_delete<PipeCall>());
}

void PipeOutlet::set_max_reply_bytes(std::size_t bytes) {
  max_reply_bytes_ = bytes;
  if (callbacks_) callbacks_->most_bytes = bytes - std::min(bytes, part_overhead);
}

std::size_t PipeOutlet::batch_limit() const { return std::min(max_batch_bytes, max_reply_bytes_); }

Status PipeOutlet::check_size(std::size_t bytes) const {
  if (bytes <= max_reply_bytes_) return {};
  return {Code::resource_exhausted,
          fmt::format("the reply takes {} bytes, which is over max_reply_bytes ({})", bytes,
                      max_reply_bytes_)};
}

void PipeOutlet::add_reply(PipeCall& call) {
  const std::size_t bytes = call.reply_bytes();
  if (!answered_.empty() && batch_bytes_ + bytes > batch_limit()) send_batch();
  batch_bytes_ += bytes;
  if (batch_bytes_ > small_message_bytes) answered_hold_.set(batch_bytes_);
  answered_.push_back(call);
  send_soon();
}

Status PipeOutlet::send_items(std::uint64_t tag, const HeaderBlock& headers,
                              std::string_view messages) {
  send_callbacks();
  v1::PipeReply message;
  std::size_t bytes = part_overhead + headers.byte_size();
  Status status;
  while (!messages.empty()) {
    const std::string_view item = pop_message(messages).bytes;
    const std::size_t cost = item.size() + v1::item_cost + 1;
    if (!message.streams.empty() && bytes + cost > batch_limit()) {
      put_aside(message, std::exchange(bytes, part_overhead));
    }
    bytes += cost;
    if (status = check_size(bytes); !status.ok()) break;
    if (message.streams.empty()) {
      v1::StreamPart& part = message.streams.emplace_back();
      part.tag = tag;
      if (bytes > part_overhead + cost) {
        for (const auto [key, value] : headers) part.metadata.push_back({key, value});
      }
    }
    message.streams.front().items.push_back(item);
  }
  if (!message.streams.empty()) put_aside(message, bytes);
  return status;
}

void PipeOutlet::give_stream_credit(std::uint64_t tag, std::uint64_t bytes) {
  v1::PipeReply message;
  v1::StreamPart& part = message.streams.emplace_back();
  part.tag = tag;
  part.credit = bytes;
  put_aside(message, part_overhead);
}

void PipeOutlet::send_callbacks() {
  if (!callbacks_) return;
  const auto [calls, dropped] = callbacks_->take();
  if (calls.empty() && dropped.empty()) return;
  v1::PipeReply message;
  std::size_t bytes = 0;
  const auto make_room = [&](std::size_t cost) {
    if (bytes > 0 && bytes + cost > batch_limit()) put_aside(message, std::exchange(bytes, 0));
    bytes += cost;
  };
  for (const CallbackLine::Message& call : calls) {
    make_room(call.arguments.size() + part_overhead);
    v1::CallbackCall& sent = message.callbacks.emplace_back();
    sent.callback = call.callback;
    sent.tag = call.tag;
    (call.format == Format::json ? sent.json.emplace() : sent.protobuf) = call.arguments.view();
  }
  for (const std::uint64_t id : dropped) {
    make_room(batch_overhead);
    message.dropped_callbacks.push_back(id);
  }
  put_aside(message, bytes);
}

void PipeOutlet::give_credit(std::size_t bytes) {
  if (!paced_) return;
  batch_.credit += bytes;
  if (batch_.credit >= v1::first_pipe_credit / 4) send_soon();
}

void PipeOutlet::send_soon() {
  if (flush_ == nullptr) lane_.loop().defer(*(flush_ = new Flush(this)));
}

void PipeOutlet::send_ping() {
  batch_.ping = true;
  put_batch();
}

void PipeOutlet::send_drain_notice() {
  if (!std::exchange(batch_.draining, true)) put_batch();
}

void PipeOutlet::send_batch() {
  try {
    send_callbacks();
    announce(batch_bytes_);
    put_replies();
  } catch (const std::bad_alloc&) {
    batch_.replies.clear();
    for (PipeCall& call : answered_) call.refuse_reply(out_of_memory());
    put_replies();
  }
  batch_bytes_ = 0;
  answered_hold_.set(0);
  answered_.clear_and_dispose(std::default_delete<PipeCall>());
  progress_.raise();
}

void PipeOutlet::put_replies() {
  // So large a reply is alone in its batch, and `announce` has sent all else that there is to say.
  if (!answered_.empty() && answered_.front().result().size() > max_batch_bytes &&
      payload_.format() == Format::protobuf) {
    return channel_.put_encoded(answered_.front().take_as_batch(payload_.compress_replies));
  }
  for (const PipeCall& call : answered_) call.fill(batch_.replies.emplace_back());
  put_batch();
}

void PipeOutlet::put_aside(v1::PipeReply& message, std::size_t bytes) {
  announce(bytes);
  channel_.put(&message);
  message = {};
}

/// What else there is to say goes with that, as the large message may leave no room for it.
void PipeOutlet::announce(std::size_t bytes) {
  if (!paced_ || bytes + batch_overhead <= batch_limit()) return;
  batch_.next_bytes = bytes;
  put_batch();
}

void PipeOutlet::put_batch() {
  channel_.put(&batch_);
  batch_.replies.clear();
  batch_.credit = batch_.next_bytes = batch_.max_request_bytes = 0;
  batch_.ping = false;
}

}  // namespace byname::detail
