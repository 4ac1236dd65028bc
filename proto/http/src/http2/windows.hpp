#pragma once

#include <nghttp2/nghttp2.h>

#include <byname/http/session.hpp>

namespace byname::detail {

/// How much a client may send on one connection without asking.
///
/// While there is room, each stream's window is wide, so that a large request arrives with no round
/// trip. Once there is not, windows narrow to what a small request needs, and a large one goes on
/// only when it has been given room. The connection's own window bounds what comes in between.
class ReceiveWindows {
 public:
  /// Submits nothing: `stream_window` is for the session's first settings.
  explicit ReceiveWindows(HttpHandler& handler)
      : handler_(handler), stream_window_(handler.wide_windows().for_stream) {}

  std::int32_t stream_window() const { return stream_window_; }

  /// After each read. Returns whether `stream_window` has changed.
  bool adjust(nghttp2_session* session, Clock::time_point now);
  void on_data(nghttp2_session* session, std::size_t bytes);
  void on_settings_acknowledged(nghttp2_session* session);

 private:
  /// A message of 4 KiB, with its prefix.
  static constexpr std::int32_t narrow = 4096 + 64;

  HttpHandler& handler_;
  std::int32_t stream_window_;
  Clock::time_point short_at_;
  int unacknowledged_settings_ = 1;
  /// Not given back to the connection's window until the peer has heard of the narrow ones.
  std::size_t withheld_ = 0;
};

}  // namespace byname::detail
