#include "http2/session.hpp"

#include <boost/intrusive/list.hpp>

#include "http2/early_resets.hpp"
#include "http2/fields.hpp"
#include "http2/new_session.hpp"
#include "http2/stream.hpp"

namespace byname::detail {
namespace {

/// Output is made in pieces of about this size, so that little waits on a slow socket.
constexpr std::size_t output_batch = std::size_t{2} << 20U;
/// The same on a slow link, since a later reply has to wait behind it.
constexpr std::size_t slow_output_batch = std::size_t{256} << 10U;
/// A peer that leaves this many frames unread, and still sends, is cut off.
constexpr std::size_t most_queued_frames = 16'384;
constexpr std::array<std::uint8_t, 8> drain_ping{'d', 'r', 'a', 'i', 'n', 'i', 'n', 'g'};
/// An idle client may not be reading its socket, and so may never answer that ping.
constexpr std::chrono::seconds longest_round_trip(1);

class Http2Session final : public HttpSession, private Timer {
 public:
  Http2Session(Connection& connection, HttpHandler& handler)
      : connection_(connection),
        handler_(handler),
        windows_(handler),
        session_(new_nghttp2_session(&nghttp2_session_server_new3, callbacks(), this)) {
    const std::size_t allowed = std::min<std::size_t>(handler.limits().max_streams, INT32_MAX);
    const std::array<nghttp2_settings_entry, 4> settings{{
        {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, static_cast<std::uint32_t>(allowed)},
        {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE,
         static_cast<std::uint32_t>(windows_.stream_window())},
        {NGHTTP2_SETTINGS_MAX_FRAME_SIZE, largest_frame},
        {NGHTTP2_SETTINGS_NO_RFC7540_PRIORITIES, 1},
    }};
    nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, settings.data(), settings.size());
    nghttp2_session_set_local_window_size(session_, NGHTTP2_FLAG_NONE, 0,
                                          handler.wide_windows().for_connection);
  }

  ~Http2Session() override {
    streams_.clear_and_dispose(std::default_delete<Http2Stream>());
    nghttp2_session_del(session_);
  }

  void on_data(std::string_view bytes) override {
    const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
    const auto receive = [this](EarlyResetFilter::Bytes part) {
      return nghttp2_session_mem_recv(session_, part.data(), part.size()) >= 0;
    };
    if (!early_resets_.pass({data, bytes.size()}, receive) ||
        nghttp2_session_get_outbound_queue_size(session_) >
            most_queued_frames + 4 * streams_.size()) {
      return connection_.close();
    }
    const Clock::time_point now = connection_.loop().now();
    if (windows_.adjust(session_, now)) {
      for (Http2Stream& stream : streams_) stream.top_up_window();
    }
    // A client's own ping waits behind its upload, and it may give up on a server that says
    // nothing.
    if (now - spoke_at_ > longest_round_trip && handler_.holds_large_request()) ping();
    if (nghttp2_session_want_write(session_) != 0 || is_over()) connection_.flush_soon();
  }

  void on_end() override { connection_.close(); }

  void on_writable() override {
    if (round_trip_over_ && last_stream_ == INT32_MAX) send_last_goaway();
    WriteQueue& output = connection_.output();
    while (!has_a_batch()) {
      const std::uint8_t* data = nullptr;
      const ssize_t size = nghttp2_session_mem_send(session_, &data);
      if (size < 0) return connection_.close();
      if (size == 0) break;
      output.append(as_text(data, size));
    }
    if (!output.empty()) spoke_at_ = connection_.loop().now();
    if (is_over()) connection_.close_after_writing();
  }

  /// The first GOAWAY refuses nothing. The last follows a round trip, and so comes after every
  /// request that the peer sent before it knew.
  void drain() override {
    draining_ = true;
    nghttp2_submit_shutdown_notice(session_);
    connection_.loop().set_timer(*this, connection_.loop().now() + longest_round_trip);
    for (Http2Stream& stream : streams_) stream.on_drain();
    connection_.flush_soon();
  }

  Waiting waiting() const override {
    return streams_.empty() ? Waiting::idle : Waiting::for_server;
  }

  void end_stalled_requests(bool busy) override {
    for (Http2Stream& stream : streams_) stream.end_if_request_stalled(busy);
  }

  bool has_several_requests() const override { return streams_.size() > 1; }

  void cut_unread_responses(const Status& reason) override {
    for (Http2Stream& stream : streams_) stream.cut_if_unread(reason);
  }

  bool ping() override {
    spoke_at_ = connection_.loop().now();
    nghttp2_submit_ping(session_, NGHTTP2_FLAG_NONE, nullptr);
    connection_.flush_soon();
    return true;
  }

 private:
  bool has_a_batch() const {
    return connection_.output().size() >=
           (connection_.is_slow() ? slow_output_batch : output_batch);
  }

  /// The last GOAWAY waits for the write, so that requests read with the ping's answer are served.
  void expire() override {
    unlink();
    round_trip_over_ = true;
    connection_.flush_soon();
  }

  void send_last_goaway() {
    last_stream_ = nghttp2_session_get_last_proc_stream_id(session_);
    nghttp2_submit_goaway(session_, NGHTTP2_FLAG_NONE, last_stream_, NGHTTP2_NO_ERROR, nullptr, 0);
  }

  bool is_over() const {
    return nghttp2_session_want_read(session_) == 0 && nghttp2_session_want_write(session_) == 0;
  }

  Http2Stream* stream(std::int32_t id) {
    if (id != recent_id_) {
      recent_id_ = id;
      recent_ = static_cast<Http2Stream*>(nghttp2_session_get_stream_user_data(session_, id));
    }
    return recent_;
  }

  int open_stream(const nghttp2_frame& frame) {
    if (frame.headers.cat != NGHTTP2_HCAT_REQUEST) return 0;
    // nghttp2 admits these until the GOAWAY has left, but it tells the peer to send them again.
    if (frame.hd.stream_id > last_stream_) return 0;
    newest_stream_ = recent_id_ = frame.hd.stream_id;
    recent_ = new Http2Stream(connection_, handler_, session_, recent_id_, windows_);
    streams_.push_back(*recent_);
    return nghttp2_session_set_stream_user_data(session_, recent_id_, recent_);
  }

  void close_stream(std::int32_t id) {
    Http2Stream* closed = stream(id);
    recent_ = nullptr;
    if (closed == nullptr) return;
    handler_.note(HttpHandler::Event::progress);
    streams_.erase_and_dispose(streams_.iterator_to(*closed), std::default_delete<Http2Stream>());
  }

  /// The errors that nghttp2 passes over, since it keeps no closed streams and no priority tree.
  int check_frame(const nghttp2_frame_hd& frame) {
    const std::int32_t id = frame.stream_id;
    const bool reuses_id = frame.type == NGHTTP2_HEADERS && id <= newest_stream_ &&
                           id > newest_reset_ && stream(id) == nullptr;
    if (!reuses_id && (frame.type != NGHTTP2_PRIORITY || id != 0)) return 0;
    return nghttp2_session_terminate_session(session_, NGHTTP2_PROTOCOL_ERROR);
  }

  void note_reset(std::int32_t id) { newest_reset_ = std::max(newest_reset_, id); }

  void on_frame(const nghttp2_frame& frame) {
    const auto [length, id, type, flags, reserved] = frame.hd;
    const bool acknowledges = (flags & NGHTTP2_FLAG_ACK) != 0;
    if (type == NGHTTP2_SETTINGS && acknowledges) windows_.on_settings_acknowledged(session_);
    if (type == NGHTTP2_PING && acknowledges && draining_ &&
        std::ranges::equal(frame.ping.opaque_data, drain_ping)) {
      expire();
    }
    Http2Stream* target = type == NGHTTP2_HEADERS || type == NGHTTP2_DATA ? stream(id) : nullptr;
    if (target == nullptr) return;
    if (type == NGHTTP2_DATA && frame.data.padlen > 0) target->on_padding(frame.data.padlen);
    if (type == NGHTTP2_HEADERS && frame.headers.cat == NGHTTP2_HCAT_REQUEST) {
      target->on_head_complete();
      if (draining_) target->on_drain();
    }
    if ((flags & NGHTTP2_FLAG_END_STREAM) != 0) target->on_request_end();
  }

  void on_frame_sent(const nghttp2_frame& frame) {
    const auto [length, id, type, flags, reserved] = frame.hd;
    // Submitted any earlier, the ping would overtake the first GOAWAY.
    if (type == NGHTTP2_GOAWAY && frame.goaway.last_stream_id == INT32_MAX) {
      nghttp2_submit_ping(session_, NGHTTP2_FLAG_NONE, drain_ping.data());
    }
    if (type == NGHTTP2_RST_STREAM) note_reset(id);
    if (type == NGHTTP2_RST_STREAM && frame.rst_stream.error_code == NGHTTP2_REFUSED_STREAM) {
      handler_.note(HttpHandler::Event::stream_refused);
    }
    if ((type == NGHTTP2_HEADERS || type == NGHTTP2_DATA) &&
        (flags & NGHTTP2_FLAG_END_STREAM) != 0) {
      if (Http2Stream* ended = stream(id)) ended->on_response_end();
    }
  }

  static Http2Session& self(void* session) { return *static_cast<Http2Session*>(session); }
  static const nghttp2_session_callbacks* callbacks();

  Connection& connection_;
  HttpHandler& handler_;
  ReceiveWindows windows_;
  EarlyResetFilter early_resets_;
  nghttp2_session* const session_;
  boost::intrusive::list<Http2Stream> streams_;
  Clock::time_point spoke_at_;
  /// A stream's events come in runs, so the last lookup is kept.
  std::int32_t recent_id_ = 0;
  Http2Stream* recent_ = nullptr;
  std::int32_t newest_stream_ = 0;
  /// Up to this stream, the peer may have sent frames before it heard that we had reset it.
  std::int32_t newest_reset_ = 0;
  /// What the last GOAWAY names: no later stream may start.
  std::int32_t last_stream_ = INT32_MAX;
  bool draining_ = false;
  bool round_trip_over_ = false;
};

const nghttp2_session_callbacks* Http2Session::callbacks() {
  using Bytes = const std::uint8_t*;
  using Frame = const nghttp2_frame*;
  static const nghttp2_session_callbacks* const table = [] {
    nghttp2_session_callbacks* on = nullptr;
    if (nghttp2_session_callbacks_new(&on) != 0) throw std::bad_alloc();
    nghttp2_session_callbacks_set_on_begin_frame_callback(
        on, [](nghttp2_session*, const nghttp2_frame_hd* frame, void* user) {
          return self(user).check_frame(*frame);
        });
    nghttp2_session_callbacks_set_on_invalid_frame_recv_callback(
        on, [](nghttp2_session*, Frame frame, int, void* user) {
          self(user).note_reset(frame->hd.stream_id);
          return 0;
        });
    nghttp2_session_callbacks_set_on_begin_headers_callback(
        on,
        [](nghttp2_session*, Frame frame, void* user) { return self(user).open_stream(*frame); });
    nghttp2_session_callbacks_set_on_header_callback(
        on, [](nghttp2_session*, Frame frame, Bytes key, std::size_t key_size, Bytes value,
               std::size_t value_size, std::uint8_t, void* user) {
          Http2Stream* target = self(user).stream(frame->hd.stream_id);
          return target == nullptr ||
                         target->on_header(as_text(key, key_size), as_text(value, value_size))
                     ? 0
                     : int{NGHTTP2_ERR_CALLBACK_FAILURE};
        });
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(
        on, [](nghttp2_session* session, std::uint8_t, std::int32_t id, Bytes data,
               std::size_t size, void* user) {
          if (Http2Stream* target = self(user).stream(id)) target->on_data(as_text(data, size));
          self(user).windows_.on_data(session, size);
          return 0;
        });
    nghttp2_session_callbacks_set_on_frame_recv_callback(
        on, [](nghttp2_session*, Frame frame, void* user) {
          self(user).on_frame(*frame);
          return 0;
        });
    nghttp2_session_callbacks_set_on_frame_send_callback(
        on, [](nghttp2_session*, Frame frame, void* user) {
          self(user).on_frame_sent(*frame);
          return 0;
        });
    nghttp2_session_callbacks_set_on_stream_close_callback(
        on, [](nghttp2_session*, std::int32_t id, std::uint32_t, void* user) {
          self(user).close_stream(id);
          return 0;
        });
    nghttp2_session_callbacks_set_send_data_callback(
        on, [](nghttp2_session*, nghttp2_frame*, Bytes header, std::size_t length,
               nghttp2_data_source* source, void* user) {
          WriteQueue& output = self(user).connection_.output();
          output.append(as_text(header, frame_header_size));
          static_cast<Http2Stream*>(source->ptr)->write_body(length);
          return self(user).has_a_batch() ? int{NGHTTP2_ERR_PAUSE} : 0;
        });
    return on;
  }();
  return table;
}

}  // namespace

std::unique_ptr<HttpSession> make_http2_session(Connection& connection, HttpHandler& handler) {
  return std::make_unique<Http2Session>(connection, handler);
}

}  // namespace byname::detail
