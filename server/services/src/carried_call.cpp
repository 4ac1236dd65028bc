#include "carried_call.hpp"

#include <boost/algorithm/string/case_conv.hpp>

namespace byname::detail {
namespace {

/// A field's key, and its length as a varint of five bytes, whatever its value.
constexpr std::size_t field_head_size = 6;
/// For the heads of `PipeReply.replies`, and of the result within it.
constexpr std::size_t lead_for_batch = 2 * field_head_size;

void write_field_head(char* head, unsigned number, std::size_t length) {
  constexpr unsigned length_delimited = 2;
  *head++ = static_cast<char>(number << 3U | length_delimited);
  for (int byte = 0; byte < 4; ++byte, length >>= 7U) *head++ = static_cast<char>(length | 0x80U);
  *head = static_cast<char>(length);
}

std::shared_ptr<Origin> origin_of(Call& carrier, const v1::CallRequest& request) {
  if (request.metadata.empty()) return carrier.origin();
  auto origin = Origin::make(carrier.origin()->peer);
  origin->parent = carrier.origin();
  for (const auto& [key, value] : request.metadata) {
    origin->metadata.add(boost::to_lower_copy(std::string(key), std::locale::classic()), value);
  }
  return origin;
}

Result<Call*> open_carried(Call& carrier, const v1::CallRequest& request, Format format,
                           Clock::duration waited, PipeTerms* pipe, CallObserver& observer) {
  Lane& lane = carrier.lane();
  CallSpec spec{request.name,
                request.id,
                format,
                pipe != nullptr && request.streams ? Carries::all_streams : Carries::no_streams,
                origin_of(carrier, request),
                carrier.context().deadline(),
                pipe};
  if (spec.origin->metadata.byte_size() > lane.options().max_header_bytes) {
    lane.stats().refused(Refusal::header_bytes);
    return Status(Code::resource_exhausted, "the call's metadata is over --max-header-bytes");
  }
  if (request.json && !request.protobuf.empty()) {
    return Status(Code::invalid_argument, "give the arguments as protobuf or as json, not both");
  }
  if (request.timeout_micros != 0) {
    const auto own =
        lane.deadline_after(request.timeout_micros, std::chrono::microseconds(1)) - waited;
    spec.deadline = std::min(own, spec.deadline.value_or(own));
  }
  Result<Call*> call = Call::open(lane, std::move(spec), observer);
  // Each would start the next on the same stack.
  if (call.ok() && (*call)->route().binding->method.coroutine &&
      (*call)->signature().service == carrier.signature().service) {
    (*call)->abandon();
    return Status(Code::invalid_argument,
                  "the Dispatcher does not carry calls to its own Call or Pipe");
  }
  return call;
}

}  // namespace

void CarriedCall::start(Call& carrier, const v1::CallRequest& request, Clock::duration waited,
                        PipeTerms* pipe) {
  tag_ = request.tag;
  format_ = request.json ? Format::json : Format::protobuf;
  const Result<Call*> call = open_carried(carrier, request, format_, waited, pipe, *this);
  if (!call.ok()) return refuse(tag_, call.status());
  call_ = *call;
  call_->payload().reply_lead = lead_for_batch;
  if (call_->signature().client_streams) return call_->begin();
  call_->run(request.json.value_or(request.protobuf));
}

void CarriedCall::refuse(std::uint64_t tag, Status reason) {
  tag_ = tag;
  status_ = std::move(reason);
  if (Status s = check_reply_size(reply_bytes()); !s.ok()) refuse_reply(std::move(s));
  on_answer();
}

void CarriedCall::cancel() {
  if (call_ != nullptr) call_->fail(cancelled_by_caller());
}

CarriedCall::~CarriedCall() {
  if (call_ != nullptr) call_->abandon();
}

void CarriedCall::on_finish(Outcome& outcome) {
  call_ = nullptr;
  started_ = outcome.started;
  status_ = std::move(outcome.status);
  reply_ = std::move(outcome.reply);
  if (!has_sent_headers_) metadata_.add(outcome.headers);
  metadata_.add(outcome.trailers);
  if (Status s = check_reply_size(reply_bytes()); !s.ok()) {
    refuse_reply(std::move(s));
    outcome.undelivered = true;
  }
  on_answer();
}

std::string_view CarriedCall::result() const {
  // A stream of replies ends with none.
  return reply_.view().substr(std::min(reply_.size(), message_prefix_size + lead_for_batch));
}

std::size_t CarriedCall::reply_bytes() const {
  // The most that protobuf's tags, lengths and numbers add.
  constexpr std::size_t reply_overhead = 25;
  constexpr std::size_t failure_overhead = 6;
  constexpr std::size_t entry_overhead = 9;
  constexpr std::size_t detail_overhead = 16;
  std::size_t bytes = reply_overhead + (status_.ok() ? result().size()
                                                     : failure_overhead + status_.message().size());
  for (const auto [key, value] : metadata_) bytes += entry_overhead + key.size() + value.size();
  for (const ErrorDetail& each : status_.details()) {
    bytes += detail_overhead + each.name.size() + each.protobuf.size() +
             (format_ == Format::json ? each.json.size() : 0);
  }
  return bytes;
}

void CarriedCall::refuse_reply(Status reason) {
  status_ = std::move(reason);
  reply_ = {};
  metadata_ = {};
}

Buffer CarriedCall::take_as_batch(bool compressed) {
  constexpr unsigned replies_field = 1;
  const unsigned result_field = format_ == Format::json ? 6 : 5;
  const std::size_t result_size = result().size();
  Buffer message = std::move(reply_);
  v1::CallReply the_rest;
  fill(the_rest);
  // Never destroyed: a server's thread may outlive main.
  static const Codec* const codec = protobuf_codec(type_of<v1::CallReply>()).release();
  codec->encode(&the_rest, message).check();
  const std::size_t size = message.size() - message_prefix_size;
  write_message_prefix(message.data(), size, compressed);
  char* const lead = message.data() + message_prefix_size;
  write_field_head(lead, replies_field, size - field_head_size);
  write_field_head(lead + field_head_size, result_field, result_size);
  return message;
}

void CarriedCall::fill(v1::CallReply& reply) const {
  reply.tag = tag_;
  for (const auto [key, value] : metadata_) reply.metadata.push_back({key, value});
  if (!status_.ok()) {
    reply.code = static_cast<std::int32_t>(status_.code());
    reply.message = status_.message();
    reply.not_started = !started_;
    reply.overloaded = !started_ && is_overload(status_);
    for (const ErrorDetail& each : status_.details()) {
      reply.details.push_back({each.name, each.protobuf, std::nullopt});
      if (format_ == Format::json && !each.json.empty()) reply.details.back().json = each.json;
    }
  } else if (format_ == Format::json && !reply_.empty()) {
    reply.json = result();
  } else {
    reply.protobuf = result();
  }
}

}  // namespace byname::detail
