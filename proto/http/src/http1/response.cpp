#include "http1/response.hpp"

#include <fmt/format.h>

namespace byname::detail {
namespace {

constexpr std::uint64_t largest_skipped_body = std::uint64_t{64} << 10U;
constexpr int no_content = 204;

void append_decimal(WriteQueue& output, std::size_t number) {
  const fmt::format_int digits(number);
  output.append({digits.data(), digits.size()});
}

}  // namespace

Http1Response::Http1Response(Connection& connection, const ParsedHead& head)
    : connection_(connection),
      output_(connection.output()),
      is_http11_(head.is_http11),
      has_body_(head.method != std::string_view("HEAD")),
      is_last_(!head.keep_alive),
      can_skip_body_(!head.expects_continue &&
                     head.body_size.value_or(UINT64_MAX) <= largest_skipped_body) {}

void Http1Response::respond(int status, std::span<const Header> headers, Buffer body) {
  write_head(status, headers);
  if (status != no_content) {
    output_.append("content-length: ");
    append_decimal(output_, body.size());
    output_.append("\r\n");
  }
  output_.append("\r\n");
  if (has_body_) write_body(std::move(body));
  ended_ = true;
}

void Http1Response::start(int status, std::span<const Header> headers) {
  // HTTP/1.0 has no chunks: the body ends where the connection does.
  is_last_ |= !is_http11_;
  write_head(status, headers);
  output_.append(is_http11_ ? "transfer-encoding: chunked\r\n\r\n" : "\r\n");
}

void Http1Response::send(Buffer bytes) {
  sent_ += bytes.size();
  connection_.flush_soon();
  if (bytes.empty() || !has_body_) return;
  if (is_http11_) output_.append(fmt::format("{:x}\r\n", bytes.size()));
  write_body(std::move(bytes));
  if (is_http11_) output_.append("\r\n");
}

void Http1Response::finish(std::span<const Header> trailers) {
  ended_ = true;
  connection_.flush_soon();
  if (!is_http11_ || !has_body_) return;
  output_.append("0\r\n");
  write_headers(trailers);
  output_.append("\r\n");
}

void Http1Response::resume_request() {
  if (std::exchange(paused_, false)) connection_.flush_soon();
}

void Http1Response::invite_body() {
  if (started_) return;
  output_.append("HTTP/1.1 100 Continue\r\n\r\n");
  connection_.flush_soon();
}

void Http1Response::write_head(int status, std::span<const Header> headers) {
  started_ = true;
  is_last_ |= !can_skip_body_;
  output_.append("HTTP/1.1 ");
  append_decimal(output_, status);
  output_.append(" ");
  output_.append(reason_phrase(status));
  output_.append("\r\n");
  write_headers(headers);
  if (const Header date{"date", date_for(headers)}; !date.value.empty()) write_headers({&date, 1});
  if (is_last_) {
    output_.append("connection: close\r\n");
  } else if (!is_http11_) {
    output_.append("connection: keep-alive\r\n");
  }
  connection_.flush_soon();
}

void Http1Response::write_headers(std::span<const Header> headers) {
  for (const auto& [key, value] : headers) {
    output_.append(key);
    output_.append(": ");
    output_.append(value);
    output_.append("\r\n");
  }
}

void Http1Response::write_body(Buffer bytes) {
  if (bytes.size() < WriteQueue::worth_sharing) {
    output_.append(bytes.view());
  } else {
    const auto owner = std::make_shared<const Buffer>(std::move(bytes));
    output_.append(owner, owner->view());
  }
  connection_.report_output();
}

}  // namespace byname::detail
