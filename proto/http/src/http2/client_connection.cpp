#include <fmt/format.h>

#include <byname/http/client_connection.hpp>
#include <byname/http/reply_headers.hpp>

#include "http2/fields.hpp"
#include "http2/new_session.hpp"

namespace byname::detail {
namespace {

/// What a server may send to a stream that nobody reads.
constexpr std::uint32_t reply_window = 4U << 20U;
/// Output is made in pieces of about this size, so that a later call waits behind little.
constexpr std::size_t request_batch = std::size_t{2} << 20U;

/// As gRPC spells it, in at most eight digits.
std::string timeout_text(Clock::duration left) {
  using namespace std::chrono;
  constexpr std::int64_t most = 99'999'999;
  left = std::max(left, Clock::duration(1));
  if (left <= microseconds(most)) return fmt::format("{}u", ceil<microseconds>(left).count());
  if (left <= milliseconds(most)) return fmt::format("{}m", ceil<milliseconds>(left).count());
  return fmt::format("{}S", ceil<seconds>(std::min<Clock::duration>(left, seconds(most))).count());
}

}  // namespace

struct ClientConnection::Callbacks {
  using Bytes = const std::uint8_t*;
  using Frame = const nghttp2_frame*;

  static ClientConnection& self(void* user) { return *static_cast<ClientConnection*>(user); }

  static int on_header(nghttp2_session* /*session*/, Frame frame, Bytes key, std::size_t key_size,
                       Bytes value, std::size_t value_size, std::uint8_t /*flags*/, void* user) {
    if (ClientStream* stream = self(user).find(frame->hd.stream_id)) {
      stream->on_header(as_text(key, key_size), as_text(value, value_size));
    }
    return 0;
  }

  static int on_data(nghttp2_session* session, std::uint8_t /*flags*/, std::int32_t id, Bytes data,
                     std::size_t size, void* user) {
    // Only a stream's own window holds the server back, so an unread one stops no other.
    nghttp2_session_consume_connection(session, size);
    if (ClientStream* stream = self(user).find(id)) stream->on_data(as_text(data, size));
    return 0;
  }

  static void note_fault(ClientConnection& connection, const nghttp2_goaway& goaway) {
    if (goaway.error_code == NGHTTP2_NO_ERROR) return;
    connection.fault_ = fmt::format("HTTP/2 failed: {}", nghttp2_http2_strerror(goaway.error_code));
  }

  static int on_frame(nghttp2_session* session, Frame frame, void* user) {
    ClientConnection& connection = self(user);
    const auto [length, id, type, flags, reserved] = frame->hd;
    if (type == NGHTTP2_SETTINGS) connection.is_established_ = true;
    if (type == NGHTTP2_GOAWAY) {
      note_fault(connection, frame->goaway);
      connection.refuse_streams_after(frame->goaway.last_stream_id);
    }
    if ((type == NGHTTP2_HEADERS || type == NGHTTP2_DATA) &&
        (flags & NGHTTP2_FLAG_END_STREAM) != 0) {
      if (ClientStream* stream = connection.find(id)) {
        stream->is_closed_on_wire_ = nghttp2_session_get_stream_local_close(session, id) == 1;
        stream->on_response_end();
      }
    }
    return 0;
  }

  static int before_send(nghttp2_session* /*session*/, Frame frame, void* user) {
    if (frame->hd.type == NGHTTP2_GOAWAY) note_fault(self(user), frame->goaway);
    if (frame->hd.type != NGHTTP2_HEADERS) return 0;
    if (ClientStream* stream = self(user).find(frame->hd.stream_id)) {
      stream->started_ = true;
      stream->observer_.on_change();
    }
    return 0;
  }

  static int on_close(nghttp2_session* /*session*/, std::int32_t id, std::uint32_t error,
                      void* user) {
    if (ClientStream* stream = self(user).find(id)) {
      stream->is_closed_on_wire_ = true;
      stream->on_reset(error);
    }
    return 0;
  }

  static ssize_t read_body(nghttp2_session* /*session*/, std::int32_t id, std::uint8_t* /*space*/,
                           std::size_t room, std::uint32_t* flags, nghttp2_data_source* /*source*/,
                           void* user) {
    ClientStream* stream = self(user).find(id);
    if (stream == nullptr) return NGHTTP2_ERR_DEFERRED;
    const std::size_t length = std::min(room, stream->body_.ready());
    if (length == 0 && !stream->closed_) {
      stream->body_deferred_ = true;
      return NGHTTP2_ERR_DEFERRED;
    }
    if (stream->closed_ && length == stream->body_.unsent()) *flags |= NGHTTP2_DATA_FLAG_EOF;
    if (length > 0) *flags |= NGHTTP2_DATA_FLAG_NO_COPY;
    return static_cast<ssize_t>(length);
  }

  static int write_body(nghttp2_session* /*session*/, nghttp2_frame* frame, Bytes header,
                        std::size_t length, nghttp2_data_source* /*source*/, void* user) {
    ClientConnection& connection = self(user);
    ClientStream& stream = *connection.find(frame->hd.stream_id);
    connection.output_.append(as_text(header, frame_header_size));
    stream.body_.write(length, connection.output_);
    if (!stream.leaves_at_) connection.leaving_.push_back(&stream);
    stream.leaves_at_ = connection.written_ + connection.output_.size();
    return connection.output_.size() >= request_batch ? int{NGHTTP2_ERR_PAUSE} : 0;
  }

  static nghttp2_session* new_session(ClientConnection& connection) {
    static const nghttp2_session_callbacks* const table = [] {
      nghttp2_session_callbacks* on = nullptr;
      if (nghttp2_session_callbacks_new(&on) != 0) throw std::bad_alloc();
      nghttp2_session_callbacks_set_on_header_callback(on, on_header);
      nghttp2_session_callbacks_set_on_data_chunk_recv_callback(on, on_data);
      nghttp2_session_callbacks_set_on_frame_recv_callback(on, on_frame);
      nghttp2_session_callbacks_set_before_frame_send_callback(on, before_send);
      nghttp2_session_callbacks_set_on_stream_close_callback(on, on_close);
      nghttp2_session_callbacks_set_send_data_callback(on, write_body);
      return on;
    }();
    return new_nghttp2_session(&nghttp2_session_client_new3, table, &connection);
  }
};

ClientConnection::ClientConnection(std::unique_ptr<ClientSocket> socket, Clock::duration keepalive)
    : socket_(std::move(socket)), session_(Callbacks::new_session(*this)), keepalive_(keepalive) {
  const std::array<nghttp2_settings_entry, 4> settings{{
      {NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
      {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, reply_window},
      {NGHTTP2_SETTINGS_MAX_FRAME_SIZE, largest_frame},
      {NGHTTP2_SETTINGS_NO_RFC7540_PRIORITIES, 1},
  }};
  nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, settings.data(), settings.size());
  nghttp2_session_set_local_window_size(session_, NGHTTP2_FLAG_NONE, 0, 1 << 30);
}

ClientConnection::~ClientConnection() {
  fail("the client was destroyed");
  nghttp2_session_del(session_);
}

bool ClientConnection::takes_streams() const {
  return failure_.empty() && nghttp2_session_check_request_allowed(session_) != 0;
}

ClientStream* ClientConnection::find(std::int32_t id) const {
  const auto found = streams_.find(id);
  return found == streams_.end() ? nullptr : found->second;
}

void ClientConnection::start(ClientStream& stream, Clock::time_point now) {
  ReplyHeaders headers;
  headers.add(stream.head_);
  if (stream.deadline_ != Clock::time_point::max()) {
    headers.add_copy("grpc-timeout", timeout_text(std::max(stream.deadline_, now) - now));
  }
  HeaderList list;
  for (const Header& header : headers.list()) add_header(list, header);
  const nghttp2_data_provider body{{}, Callbacks::read_body};
  const std::int32_t id =
      nghttp2_submit_request(session_, nullptr, list.data(), list.size(), &body, nullptr);
  if (id < 0) return stream.end({Code::unavailable, nghttp2_strerror(id)});
  if (streams_.empty()) quiet_since_ += now - idle_since_;
  streams_.emplace(id, &stream);
  stream.connection_ = this;
  stream.id_ = id;
}

void ClientConnection::resume(ClientStream& stream) {
  if (std::exchange(stream.body_deferred_, false)) {
    nghttp2_session_resume_data(session_, stream.id_);
  }
}

void ClientConnection::consume(const ClientStream& stream, std::size_t bytes) {
  nghttp2_session_consume_stream(session_, stream.id_, bytes);
}

void ClientConnection::remove(ClientStream& stream) {
  streams_.erase(stream.id_);
  if (stream.leaves_at_) std::erase(leaving_, &stream);
  if (streams_.empty()) idle_since_ = Clock::now();
  if (!stream.is_closed_on_wire_) {
    nghttp2_submit_rst_stream(session_, NGHTTP2_FLAG_NONE, stream.id_, NGHTTP2_CANCEL);
  }
}

void ClientConnection::refuse_streams_after(std::int32_t last_id) {
  std::vector<ClientStream*> refused;
  for (const auto& [id, stream] : streams_) {
    if (id > last_id || !stream->started_) refused.push_back(stream);
  }
  for (ClientStream* stream : refused) {
    stream->refused_ = stream->is_closed_on_wire_ = true;
    stream->end({Code::unavailable, "the server is closing the connection"});
  }
}

void ClientConnection::fail(std::string cause) {
  if (!failure_.empty()) return;
  failure_ = fault_.empty() ? std::move(cause) : fault_;
  for (const auto& [id, stream] : std::exchange(streams_, {})) {
    stream->end({Code::unavailable, failure_});
  }
}

bool ClientConnection::receive(Clock::time_point now) {
  if (!failure_.empty()) return false;
  try {
    const std::optional<std::string_view> bytes = socket_->receive();
    if (!bytes) fail(socket_->failure());
    if (!bytes || bytes->empty()) return false;
    quiet_since_ = idle_since_ = now;
    pinged_ = false;
    const ssize_t result = nghttp2_session_mem_recv(
        session_, reinterpret_cast<const std::uint8_t*>(bytes->data()), bytes->size());
    if (result < 0) {
      fail(fmt::format("HTTP/2 failed: {}", nghttp2_strerror(static_cast<int>(result))));
    }
  } catch (const std::bad_alloc&) {
    fail("the client is out of memory");
  }
  return true;
}

void ClientConnection::catch_up(Clock::time_point now) {
  constexpr int most_reads = 32;
  for (int reads = 0; reads < most_reads && receive(now);) ++reads;
}

void ClientConnection::make_output() {
  while (output_.size() < request_batch) {
    const std::uint8_t* data = nullptr;
    const ssize_t size = nghttp2_session_mem_send(session_, &data);
    if (size < 0) fail(nghttp2_strerror(static_cast<int>(size)));
    if (size <= 0) return;
    output_.append(as_text(data, size));
  }
}

void ClientConnection::flush() {
  while (failure_.empty()) {
    // While the socket is full frames stay in nghttp2, which cuts off a server that floods it.
    const bool makes_output = output_.empty();
    try {
      if (makes_output) make_output();
    } catch (const std::bad_alloc&) {
      return fail("the client is out of memory");
    }
    const std::size_t waiting = output_.size();
    if (!socket_->send(output_)) {
      // What the server said before it closed may settle some calls.
      catch_up(Clock::now());
      return fail(socket_->failure());
    }
    note_written(waiting - output_.size());
    if (!output_.empty() || (makes_output && waiting < request_batch)) break;
  }
  constexpr std::size_t most_stray_frames = 100'000;
  if (nghttp2_session_get_outbound_queue_size(session_) > most_stray_frames + 4 * streams_.size()) {
    fail("the server is not taking what is sent to it");
  }
  if (!fault_.empty() && nghttp2_session_want_read(session_) == 0) fail(fault_);
}

void ClientConnection::note_written(std::size_t bytes) {
  written_ += bytes;
  std::erase_if(leaving_, [this](ClientStream* stream) {
    if (stream->leaves_at_ > written_) return false;
    stream->leaves_at_.reset();
    if (stream->written()) stream->observer_.on_change();
    return true;
  });
}

Clock::time_point ClientConnection::keepalive_due() const {
  return streams_.empty() || keepalive_.count() == 0 ? Clock::time_point::max()
                                                     : quiet_since_ + keepalive_;
}

void ClientConnection::keep_alive(Clock::time_point now) {
  // This process may have been stopped, with the answer waiting.
  if (now < keepalive_due() || receive(now)) return;
  if (std::exchange(pinged_, true)) {
    return fail(fmt::format("the server did not answer a keepalive ping in {:g} s",
                            std::chrono::duration<double>(keepalive_).count()));
  }
  quiet_since_ = now;
  nghttp2_submit_ping(session_, NGHTTP2_FLAG_NONE, nullptr);
}

}  // namespace byname::detail
