#include <fmt/format.h>

#include <byname/http/client_connection.hpp>
#include <byname/http/exchange.hpp>
#include <byname/http/gzip.hpp>
#include <byname/http/reply_headers.hpp>
#include <charconv>

#include "http2/fields.hpp"

namespace byname::detail {
namespace {

constexpr std::size_t most_response_header_bytes = std::size_t{1} << 20U;
/// Past this much unread, the server may send only the rest of its window.
constexpr std::size_t most_unread = std::size_t{64} << 10U;

/// -1 if the text is not one.
int whole_number(std::string_view text) {
  int number = -1;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data(), end, number).ptr == end ? number : -1;
}

Code code_of_http_status(int status) {
  switch (status) {
    case 400: return Code::internal;
    case 401: return Code::unauthenticated;
    case 403: return Code::permission_denied;
    case 404: return Code::unimplemented;
    case 429:
    case 502:
    case 503:
    case 504: return Code::unavailable;
    default: return Code::unknown;
  }
}

Code code_of_reset(std::uint32_t error) {
  switch (error) {
    case NGHTTP2_REFUSED_STREAM: return Code::unavailable;
    case NGHTTP2_CANCEL: return Code::cancelled;
    case NGHTTP2_ENHANCE_YOUR_CALM: return Code::resource_exhausted;
    case NGHTTP2_INADEQUATE_SECURITY: return Code::permission_denied;
    default: return Code::internal;
  }
}

Status reply_too_large(std::size_t limit) {
  return {Code::resource_exhausted, fmt::format("the reply is over max_reply_bytes ({})", limit)};
}

}  // namespace

ClientStream::ClientStream(HeaderBlock head, Clock::time_point deadline,
                           std::size_t max_message_bytes, Observer& observer)
    : head_(std::move(head)),
      deadline_(deadline),
      max_message_bytes_(max_message_bytes),
      observer_(observer) {}

ClientStream::~ClientStream() { leave_connection(); }

void ClientStream::leave_connection() {
  if (connection_ != nullptr) std::exchange(connection_, nullptr)->remove(*this);
}

void ClientStream::send(Buffer& bytes) {
  body_.push(bytes);
  if (connection_ != nullptr) connection_->resume(*this);
}

bool ClientStream::draining() const {
  return connection_ != nullptr && !connection_->takes_streams();
}

void ClientStream::close() {
  closed_ = true;
  if (connection_ != nullptr) connection_->resume(*this);
}

void ClientStream::end(Status status) {
  if (ended()) return;
  status_ = std::move(status);
  leave_connection();
  observer_.on_change();
}

void ClientStream::abort(Status cause) {
  if (ended() && has_message()) status_.reset();
  inbox_ = {};
  unread_ = {};
  end(std::move(cause));
}

std::optional<std::string_view> ClientStream::take_message() {
  if (unread_.empty()) {
    if (inbox_.empty()) return std::nullopt;
    taken_ = inbox_.pop();
    unread_ = taken_.view();
    open_window();
  }
  const Message message = pop_message(unread_);
  if (!message.compressed) return message.bytes;
  inflated_.set_size(0);
  const bool is_sound = inflate_message(message.bytes, max_message_bytes_, inflated_);
  if (is_sound && inflated_.size() <= max_message_bytes_) return inflated_.view();
  status_.reset();
  abort(is_sound ? reply_too_large(max_message_bytes_)
                 : Status(Code::internal, "a compressed reply is corrupt"));
  return std::nullopt;
}

void ClientStream::open_window() {
  if (connection_ != nullptr && inbox_.size() <= most_unread) {
    connection_->consume(*this, std::exchange(withheld_, 0));
  }
}

void ClientStream::on_header(std::string_view key, std::string_view value) {
  answered_ = true;
  header_bytes_ += key.size() + value.size() + header_overhead;
  if (header_bytes_ > most_response_header_bytes) {
    end({Code::resource_exhausted, "the reply's metadata is over 1 MiB"});
  } else if (key == ":status") {
    http_status_ = whole_number(value);
  } else if (key == "content-type") {
    has_grpc_type_ = value.starts_with("application/grpc");
  } else if (key == "grpc-status") {
    code_ = to_code(whole_number(value));
  } else if (key == "grpc-message") {
    text_ = percent_decoded(value);
  } else if (key == "grpc-encoding") {
    has_encoding_ = value == "gzip" || value == "deflate";
  } else if (key != "grpc-accept-encoding") {
    add_request_header(metadata_, key, value);
  }
}

void ClientStream::on_data(std::string_view bytes) {
  if (!is_grpc()) return end(response_status());
  const std::size_t received_before = messages_received_;
  withheld_ += bytes.size();
  while (!bytes.empty()) {
    if (!reader_.has_prefix()) {
      if (!reader_.read_prefix(bytes)) break;
      if (Status flag = reader_.check_flag(has_encoding_); !flag.ok()) return end(std::move(flag));
      if (reader_.missing() > max_message_bytes_) return end(reply_too_large(max_message_bytes_));
      reader_.reserve();
    }
    if (Buffer* const message = reader_.read_rest(bytes)) {
      inbox_.push(*message);
      ++messages_received_;
    }
  }
  open_window();
  if (messages_received_ != received_before) observer_.on_change();
}

Status ClientStream::response_status() const {
  if (code_ && *code_ != Code::ok) return {*code_, text_};
  if (!is_grpc()) {
    return {code_of_http_status(http_status_),
            fmt::format("the answer is not gRPC; its HTTP status is {}", http_status_)};
  }
  if (!code_) return {Code::internal, "the reply ended with no grpc-status"};
  if (reader_.inside_message()) return {Code::internal, "the reply ended inside a message"};
  return {};
}

void ClientStream::on_response_end() { end(response_status()); }

void ClientStream::on_reset(std::uint32_t error) {
  refused_ = error == NGHTTP2_REFUSED_STREAM;
  // A server may show in this way that the call's time is up.
  if (Clock::now() >= deadline_) return end({Code::deadline_exceeded, "the deadline passed"});
  end({code_of_reset(error),
       fmt::format("the call's stream was reset with {}", nghttp2_http2_strerror(error))});
}

}  // namespace byname::detail
