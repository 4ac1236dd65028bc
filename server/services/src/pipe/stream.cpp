#include "pipe/stream.hpp"

namespace byname::detail {
namespace {

static_assert(v1::item_cost == message_prefix_size);

/// Items come within credit, so they cannot wait, and refusing one ends a method that may be
/// running. So a full server takes them until it is well past its limit, or their connection alone
/// holds that much input.
bool has_no_room_for_items(const Share& share) {
  constexpr std::int64_t leeway = 128 * v1::first_stream_credit;
  const std::int64_t input =
      share.held(Holding::request) + share.held(Holding::overflow) + share.held(Holding::aside);
  return share.overloaded() &&
         (input > leeway || share.budget->total() > share.budget->limit + leeway);
}

}  // namespace

void PipeStream::start(Call& call) {
  started_ = true;
  call_ = &call;
  failure_.ok() ? pass_on_input() : call.fail(failure_);
}

void PipeStream::fail(Status reason) {
  early_ = {};
  early_hold_.set(0);
  failure_ = std::move(reason);
  if (call_ != nullptr) call_->fail(failure_);
}

void PipeStream::take(const v1::StreamPart& part) {
  if (!failure_.ok()) return;
  output_credit_ += static_cast<std::int64_t>(
      std::min(part.credit, static_cast<std::uint64_t>(v1::first_stream_credit - output_credit_)));
  if (!part.items.empty() && has_no_room_for_items(early_hold_.share()))
    return fail(lane_.refuse_for_memory());
  for (const std::string_view item : part.items) {
    if (ends_ || std::cmp_greater_equal(credit_owed_, v1::first_stream_credit)) {
      return fail({Code::internal, "an item came after its stream's end, or with no credit"});
    }
    Buffer message;
    append_message(message, {item});
    credit_owed_ += message.size();
    early_.push(message);
  }
  ends_ |= part.end;
  started_ ? pass_on_input() : early_hold_.set(early_.size());
}

void PipeStream::pass_on_input() {
  early_hold_.set(0);
  if (call_ != nullptr && !call_->signature().client_streams) {
    if (!early_.empty()) fail({Code::invalid_argument, "the method reads no stream of requests"});
    return;
  }
  while (call_ != nullptr && !early_.empty()) {
    Buffer messages = early_.pop();
    call_->receive(messages);
  }
  if (call_ != nullptr && ends_ && !std::exchange(ended_, true)) call_->end_input();
}

std::uint64_t PipeStream::take_credit() {
  const bool is_due = call_ != nullptr && !ends_ &&
                      std::cmp_greater_equal(credit_owed_, v1::first_stream_credit / 4) &&
                      call_->wants_input();
  return is_due ? std::exchange(credit_owed_, 0) : 0;
}

bool PipeStream::resume_output() {
  if (call_ == nullptr || unreported_ == 0 || output_credit_ <= 0) return true;
  if (early_hold_.share().replies_full()) return false;
  call_->sent(std::exchange(unreported_, 0));
  return true;
}

}  // namespace byname::detail
