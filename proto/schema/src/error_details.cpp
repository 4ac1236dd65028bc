#include <fmt/format.h>

#include <byname/codec/base64.hpp>
#include <byname/codec/json_string.hpp>
#include <byname/memory/pool.hpp>
#include <byname/reflection/value.hpp>
#include <byname/schema/error_details.hpp>

#include "detail_type.hpp"

namespace byname {
namespace {

/// `google.protobuf.Any` and `google.rpc.Status`.
struct AnyMessage {
  std::string type_url;
  std::string_view value;
};
struct StatusMessage {
  std::int32_t code = 0;
  std::string_view message;
  std::vector<AnyMessage> details;
};

}  // namespace

template <>
struct Describe<AnyMessage> {
  static void describe(Struct<AnyMessage>& any) {
    any.field("type_url", &AnyMessage::type_url).number(1);
    any.field("value", &AnyMessage::value).number(2).bytes();
  }
};

template <>
struct Describe<StatusMessage> {
  static void describe(Struct<StatusMessage>& status) {
    status.field("code", &StatusMessage::code).number(1);
    status.field("message", &StatusMessage::message).number(2);
    status.field("details", &StatusMessage::details).number(3);
  }
};

namespace detail {
namespace {

const Codec& status_message_codec() {
  static const Codec* const codec = protobuf_codec(type_of<StatusMessage>()).release();
  return *codec;
}

/// Throws `Error` if the value cannot travel.
std::string encoded_with(const Codec& codec, const void* value) {
  StringOutput output;
  codec.encode(value, output).check();
  return output.take();
}

std::shared_ptr<const void> decode_detail(const ErrorDetail& received, Type type) {
  const DetailType& known = DetailType::of(type);
  if (!known.fault.ok() || known.name != received.name || !check_receivable(type).ok()) return {};
  const auto box = std::make_shared<Box>(type);
  Scratch scratch(pooled_memory());
  Decoding decoding{scratch, false};
  if (!known.protobuf->decode(received.protobuf, box->address(), decoding).ok()) return {};
  return {box, box->address()};
}

void encode_detail(ErrorDetail& each) {
  if (each.type != nullptr && each.name.empty()) {
    const DetailType& known = DetailType::of(each.type());
    known.fault.check();
    each.protobuf = encoded_with(*known.protobuf, each.value.get());
    each.json = encoded_with(*known.json, each.value.get());
    each.name = known.name;
  } else if (each.json.empty()) {
    // It came from another server, and is being passed on.
    const DetailType* known = DetailType::named(each.name);
    const auto value = known != nullptr ? decode_detail(each, known->type) : nullptr;
    if (value) each.json = encoded_with(*known->json, value.get());
  }
}

}  // namespace

Status with_encoded_details(const Status& status) {
  std::string message(status.message());
  std::vector<ErrorDetail> details;
  for (ErrorDetail each : status.details()) {
    const auto leave_out = [&](std::string_view reason) {
      message += fmt::format(" (the detail {} was left out: {})",
                             each.type != nullptr ? each.type().name() : each.name, reason);
    };
    try {
      encode_detail(each);
      details.push_back(std::move(each));
    } catch (const Error& fault) {
      leave_out(fault.what());
    } catch (...) {
      leave_out("its conversion threw");
    }
  }
  return {status.code(), std::move(message), std::move(details)};
}

Status with_int64_strings_in_details(const Status& status) {
  std::vector<ErrorDetail> details(status.details().begin(), status.details().end());
  for (ErrorDetail& each : details) {
    // From its protobuf, since the program's own value may be read only within its turn.
    const DetailType* known = DetailType::named(each.name);
    const auto value = known != nullptr ? decode_detail(each, known->type) : nullptr;
    if (value) each.json = encoded_with(*known->json_with_int64_strings, value.get());
  }
  return {status.code(), std::string(status.message()), std::move(details)};
}

std::string status_details_bytes(const Status& status) {
  StatusMessage message{static_cast<std::int32_t>(status.code()), status.message(), {}};
  for (const ErrorDetail& each : status.details()) {
    message.details.push_back({"type.googleapis.com/" + each.name, each.protobuf});
  }
  return encoded_with(status_message_codec(), &message);
}

void write_json_details(const Status& status, Output& output) {
  output.push_back('[');
  for (const ErrorDetail& each : status.details()) {
    output.append(&each == status.details().data() ? R"({"type":)" : R"(,{"type":)");
    write_json_string(each.name, output);
    if (each.json.empty()) {
      output.append(R"(,"protobuf":")");
      write_base64(each.protobuf, output);
      output.push_back('"');
    } else {
      output.append(R"(,"value":)");
      output.append(each.json);
    }
    output.push_back('}');
  }
  output.push_back(']');
}

std::vector<ErrorDetail> read_status_details(std::string_view bytes) {
  Scratch scratch(pooled_memory());
  Decoding decoding{scratch, false};
  StatusMessage message;
  if (!status_message_codec().decode(bytes, &message, decoding).ok()) return {};
  std::vector<ErrorDetail> details;
  for (const auto& [url, value] : message.details) {
    const std::string name = url.substr(url.rfind('/') + 1);
    if (!name.empty()) details.push_back(received_detail(name, value));
  }
  return details;
}

ErrorDetail received_detail(std::string_view name, std::string_view protobuf,
                            std::string_view json) {
  return {nullptr,           nullptr,       std::string(name), std::string(protobuf),
          std::string(json), &decode_detail};
}

}  // namespace detail
}  // namespace byname
