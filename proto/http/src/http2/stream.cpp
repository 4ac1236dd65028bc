#include "http2/stream.hpp"

#include <fmt/format.h>

#include "http2/fields.hpp"

namespace byname::detail {
namespace {

/// About what a stream occupies, before any headers or messages.
constexpr std::size_t stream_overhead = 1024;
constexpr std::size_t largest_uninterrupted = std::size_t{64} << 10U;

/// A refusal or a page waits up to this long for the end of its request, which may yet prove
/// malformed. Also, curl 7.88 drops one that comes while it is still sending.
constexpr std::chrono::seconds request_end_wait(1);

void submit_trailers(nghttp2_session* session, std::int32_t id, const HeaderBlock& trailers) {
  HeaderList list;
  for (const Header trailer : trailers) add_header(list, trailer);
  nghttp2_submit_trailer(session, id, list.data(), list.size());
}

}  // namespace

Http2Stream::Http2Stream(Connection& connection, HttpHandler& handler, nghttp2_session* session,
                         std::int32_t id, const ReceiveWindows& windows)
    : connection_(connection),
      handler_(handler),
      session_(session),
      id_(id),
      windows_(windows),
      max_head_bytes_(handler.limits().max_header_bytes) {}

Http2Stream::~Http2Stream() {
  handler_.count_streams(-counted_head_);
  if (counted_unsent_ != 0) handler_.count_unsent(-counted_unsent_);
}

bool Http2Stream::on_header(std::string_view key, std::string_view value) {
  head_bytes_ += key.size() + value.size() + header_overhead;
  if (has_head_) return true;
  if (key.starts_with(':')) {
    pseudo_headers_.add(key, value);
  } else if (head_bytes_ <= max_head_bytes_ || key == "content-type" || key == "origin") {
    add_request_header(headers_, key, value);
  }
  // HPACK can make a few bytes into very many headers.
  return head_bytes_ <= 16 * max_head_bytes_;
}

void Http2Stream::on_head_complete() {
  has_head_ = true;
  const HeaderBlock pseudo_headers = std::move(pseudo_headers_);
  RequestHead head{true, {}, {}, {}, std::move(headers_)};
  for (const auto [key, value] : pseudo_headers) {
    if (key == ":method") head.method = value;
    if (key == ":path") head.path = value;
    if (key == ":authority") head.host = value;
  }
  if (head.host.empty()) head.host = head.headers.find("host").value_or("");
  head_only_ = head.method == "HEAD";
  if (head_bytes_ > max_head_bytes_) return refuse_large_head(handler_, head, *this);
  counted_head_ = static_cast<std::int64_t>(stream_overhead + head.headers.byte_size());
  handler_.count_streams(counted_head_);
  exchange_ = handler_.open(head, *this);
}

void Http2Stream::on_data(std::string_view bytes) {
  moved_ += bytes.size();
  window_offset_ -= static_cast<std::int64_t>(bytes.size());
  expected_ -= std::min(expected_, bytes.size());
  if (exchange_ && !finished_) exchange_->on_data(bytes);
  top_up_window();
}

void Http2Stream::on_padding(std::size_t bytes) {
  window_offset_ -= static_cast<std::int64_t>(bytes);
  top_up_window();
}

void Http2Stream::resume_request() {
  if (std::exchange(paused_, false)) top_up_window();
}

void Http2Stream::expect_request(std::size_t bytes) {
  expected_ = bytes;
  top_up_window();
}

void Http2Stream::top_up_window() {
  const std::int64_t usual = paused_ && !finished_ ? 0 : windows_.stream_window();
  const std::int64_t open = windows_.stream_window() + window_offset_;
  const auto expected = static_cast<std::int64_t>(std::min<std::size_t>(expected_, INT32_MAX / 2));
  if (request_ended_ || (open >= expected && open >= usual / 2) || usual + expected == 0) return;
  const std::int64_t added = std::max(usual, expected) - open;
  window_offset_ += added;
  nghttp2_submit_window_update(session_, NGHTTP2_FLAG_NONE, id_, static_cast<std::int32_t>(added));
  connection_.flush_soon();
}

void Http2Stream::on_request_end() {
  request_ended_ = true;
  if (held_status_ != 0) expire();
  if (exchange_ && !finished_) exchange_->on_end();
}

void Http2Stream::on_response_end() {
  if (request_ended_) return;
  // HAProxy 2.6 drops a response if a reset follows while it has more of the request to send.
  if (discards_request_) {
    // The rest of a request that was held back may be far down a proxy's queue.
    const Clock::duration wait =
        paused_ ? Clock::duration(handler_.limits().stall_timeout) / 2 : request_end_wait;
    return connection_.loop().set_timer(*this, connection_.loop().now() + wait);
  }
  nghttp2_submit_rst_stream(session_, NGHTTP2_FLAG_NONE, id_, NGHTTP2_NO_ERROR);
}

void Http2Stream::on_drain() {
  if (exchange_ && !finished_) exchange_->on_drain();
}

void Http2Stream::end_if_request_stalled(bool connection_is_busy) {
  const Clock::time_point now = connection_.loop().now();
  const bool owes_request =
      !request_ended_ && !paused_ && !finished_ && !(exchange_ && exchange_->reads_a_stream());
  if (!owes_request) return waiting_since_.reset();
  if (!waiting_since_ || moved_ >= least_progress) {
    waiting_since_ = now;
    moved_ = 0;
  }
  // It may be waiting behind others.
  const HttpLimits& limits = handler_.limits();
  const Clock::duration waited = now - *waiting_since_;
  if (waited < limits.stall_timeout || (connection_is_busy && waited < limits.idle_timeout)) return;
  waiting_since_.reset();
  handler_.note(HttpHandler::Event::peer_stalled);
  reset_for_stalling();
}

void Http2Stream::reset_for_stalling() {
  // gRPC clients read this as RESOURCE_EXHAUSTED.
  nghttp2_submit_rst_stream(session_, NGHTTP2_FLAG_NONE, id_, NGHTTP2_ENHANCE_YOUR_CALM);
  connection_.flush_soon();
}

void Http2Stream::cut_if_unread(const Status& reason) {
  if (unsent() == 0 || held_status_ != 0) return;
  handler_.note(HttpHandler::Event::peer_stalled);
  const HeaderBlock trailers = exchange_ ? exchange_->trailers_for(reason) : HeaderBlock();
  if (trailers.empty()) return reset_for_stalling();
  // Flow control holds back only the body, so they overtake it.
  submit_trailers(session_, id_, trailers);
  connection_.flush_soon();
}

void Http2Stream::submit_head(int status, std::span<const Header> headers, bool has_body,
                              std::optional<std::size_t> length) {
  const fmt::format_int code(status);
  const fmt::format_int size(length.value_or(0));
  HeaderList list;
  add_header(list, {":status", {code.data(), code.size()}});
  for (const Header& header : headers) add_header(list, header);
  if (const std::string_view date = date_for(headers); !date.empty())
    add_header(list, {"date", date});
  if (length) add_header(list, {"content-length", {size.data(), size.size()}});

  nghttp2_data_provider body{};
  body.source.ptr = this;
  body.read_callback = [](nghttp2_session*, std::int32_t, std::uint8_t*, std::size_t room,
                          std::uint32_t* flags, nghttp2_data_source* source, void*) {
    return static_cast<Http2Stream*>(source->ptr)->read_body(room, *flags);
  };
  nghttp2_submit_response(session_, id_, list.data(), list.size(),
                          has_body && !head_only_ ? &body : nullptr);
  connection_.flush_soon();
}

void Http2Stream::respond(int status, std::span<const Header> headers, Buffer body) {
  if ((status >= 400 || !body.empty()) && !request_ended_) {
    held_status_ = status;
    for (const auto& [key, value] : headers) held_headers_.add(key, value);
    connection_.loop().set_timer(*this, connection_.loop().now() + request_end_wait);
  } else {
    submit_head(status, headers, !body.empty(),
                body.empty() ? std::nullopt : std::optional(body.size()));
  }
  send(std::move(body));
  finished_ = true;
  // The rest of the request may be in the way of others, so it is let in and thrown away.
  discards_request_ = !request_ended_;
  if (discards_request_) expect_request(INT32_MAX / 2);
}

void Http2Stream::expire() {
  Timer::unlink();
  if (held_status_ == 0) {
    nghttp2_submit_rst_stream(session_, NGHTTP2_FLAG_NONE, id_, NGHTTP2_NO_ERROR);
    return connection_.flush_soon();
  }
  std::vector<Header> headers;
  for (const Header header : held_headers_) headers.push_back(header);
  submit_head(std::exchange(held_status_, 0), headers, unsent() > 0, unsent());
}

void Http2Stream::start(int status, std::span<const Header> headers) {
  submit_head(status, headers, true, std::nullopt);
}

void Http2Stream::send(Buffer bytes) {
  body_.push(bytes);
  count_unsent();
  // By default a response that has begun keeps the connection until it ends.
  if (unsent() > largest_uninterrupted && !std::exchange(takes_turns_, true)) {
    const nghttp2_extpri in_turns{NGHTTP2_EXTPRI_DEFAULT_URGENCY, 1};
    nghttp2_session_change_extpri_stream_priority(session_, id_, &in_turns, 1);
  }
  wake_body();
}

void Http2Stream::count_unsent() {
  const auto bytes = static_cast<std::int64_t>(body_.held());
  if (bytes != counted_unsent_)
    handler_.count_unsent(bytes - std::exchange(counted_unsent_, bytes));
}

void Http2Stream::finish(std::span<const Header> trailers) {
  for (const auto& [key, value] : trailers) trailers_.add(key, value);
  finished_ = true;
  wake_body();
}

void Http2Stream::wake_body() {
  if (std::exchange(body_deferred_, false)) nghttp2_session_resume_data(session_, id_);
  connection_.flush_soon();
}

ssize_t Http2Stream::read_body(std::size_t room, std::uint32_t& flags) {
  const std::size_t ready = body_.ready();
  if (ready == 0 && !finished_) {
    body_deferred_ = true;
    return NGHTTP2_ERR_DEFERRED;
  }
  const std::size_t length = std::min(room, ready);
  if (finished_ && length == unsent()) {
    flags |= NGHTTP2_DATA_FLAG_EOF;
    if (!trailers_.empty()) {
      flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
      submit_trailers(session_, id_, trailers_);
    }
  }
  if (length > 0) flags |= NGHTTP2_DATA_FLAG_NO_COPY;
  return static_cast<ssize_t>(length);
}

void Http2Stream::write_body(std::size_t length) {
  body_.write(length, connection_.output());
  count_unsent();
  if (exchange_ && !finished_) exchange_->on_sent(length);
}

}  // namespace byname::detail
