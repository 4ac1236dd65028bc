#include <byname/call/payload.hpp>
#include <byname/http/gzip.hpp>
#include <byname/reflection/value.hpp>

namespace byname::detail {
namespace {

/// About what a call occupies with no values.
constexpr std::size_t call_overhead = 1024;

/// JSON's bare result has no name to begin a fault's path with, so it takes protobuf's.
Status in_result(const Status& fault) {
  const std::string text(fault.message());
  return {fault.code(), (text.starts_with('[') ? "result" : "result: ") + text};
}

}  // namespace

Payload::Payload(const Lane& lane, Route& route, Format format, Share& share, Intake::Owner& owner,
                 CallerLink* link)
    : lane_(lane),
      route_(route),
      binding_(*route.binding),
      codecs_(route.codecs(format)),
      share_(share),
      link_(link),
      intake_(owner, share,
              route.built_in ? nullptr : &share.budget->of_object(binding_.object_index)),
      frame_(std::in_place, binding_.layout) {}

Payload::~Payload() {
  if (coming_bytes_ != 0) share_.add_coming(-coming_bytes_);
}

Status Payload::accept(Message message) {
  request_compressed = compress_replies = message.compressed;
  const bool had_room = intake_.end_arrival();
  const bool has_room = intake_.has_room();
  try {
    if (request_.empty() && (route_.borrows_request || !has_room)) {
      request_ = Buffer(message.bytes);
      message.bytes = request_.view();
    }
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  }
  std::size_t value_bytes = 0;
  // Only its objects can tell which turns a call needs.
  if (!has_room && !route_.involves_objects) {
    undecoded_ = message;
  } else if (Status s = decode_arguments(message, value_bytes); !s.ok()) {
    return s;
  }

  const std::size_t bytes = request_.size() + value_bytes;
  if (bytes <= small_message_bytes) {
    intake_.keep(Holding::aside, call_overhead + bytes);
    return {};
  }
  const bool in_room = had_room || has_room;
  intake_.keep(in_room && !route_.built_in ? Holding::request : Holding::overflow,
               call_overhead + bytes);
  return !in_room && share_.overloaded() ? lane_.refuse_for_memory() : Status();
}

Status Payload::decode_late() {
  std::size_t value_bytes = 0;
  return decode_arguments(*undecoded_, value_bytes);
}

Status Payload::decode_arguments(Message message, std::size_t& value_bytes) {
  Status status = decode(message, frame_->base(), value_bytes);
  if (!route_.borrows_request) request_ = {};
  return status;
}

Status Payload::decode_item(Message& message, void* item) {
  scratch_.clear();
  request_ = {};
  request_compressed = message.compressed;
  std::size_t value_bytes = 0;
  return decode(message, item, value_bytes);
}

Status Payload::decode(Message& message, void* value, std::size_t& value_bytes) {
  const Options& options = lane_.options();
  Decoding decoding{scratch_, !options.ignore_unknown_fields,
                    value_growth_limit * options.max_message_bytes};
  try {
    if (message.compressed) [[unlikely]] {
      Buffer inflated;
      if (!inflate_message(message.bytes, options.max_message_bytes, inflated)) {
        return {Code::internal, "a compressed message is corrupt"};
      }
      request_ = std::move(inflated);
      message = {request_.view()};
      if (Status s = lane_.check_message_size(request_.size()); !s.ok()) return s;
    }
    const CallerLink::Scope scope(link_);
    Status status = codecs_.request->decode(message.bytes, value, decoding);
    value_bytes = decoding.value_bytes;
    return status;
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  } catch (...) {
    return binding_.status_for_current_exception();
  }
}

void Payload::bind(Invocation& invocation, std::span<void*, max_parameters> slots) const {
  for (std::size_t i = 0; i < binding_.layout.offsets.size(); ++i) slots[i] = frame_->argument(i);
  invocation.slots = slots.data();
  invocation.result = frame_->result();
}

Status Payload::make_reply(const Invocation& invocation) {
  const void* value = invocation.result;
  if (binding_.signature.has_outputs) {
    copy_value(binding_.method.result, frame_->result(), value);
    value = frame_->base();
  }
  Buffer reply;
  try {
    if (Status s = encode(value, reply, reply_lead); !s.ok()) return s;
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  }
  reply_.swap(reply);
  if (reply_.size() > small_message_bytes) {
    coming_bytes_ = static_cast<std::int64_t>(reply_.size());
    share_.add_coming(coming_bytes_);
  }
  return {};
}

Status Payload::encode(const void* value, Buffer& message, std::size_t lead) {
  replied_ = true;
  const CallerLink::Scope scope(link_);
  Status status = encode_message(*codecs_.reply, value, compress_replies, message, lead);
  if (status.ok()) route_.reply_size.note(message.size());
  const bool is_bare =
      codecs_.format == Format::json || codecs_.format == Format::json_with_int64_strings;
  if (status.ok() || !is_bare) return status;
  return binding_.signature.reply.kind() == Kind::structure ? status : in_result(status);
}

}  // namespace byname::detail
