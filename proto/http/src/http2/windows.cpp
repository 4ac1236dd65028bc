#include "http2/windows.hpp"

namespace byname::detail {
namespace {

/// Each change of windows costs both ends a walk over every stream.
constexpr std::chrono::seconds least_time_narrow(1);

}  // namespace

bool ReceiveWindows::adjust(nghttp2_session* session, Clock::time_point now) {
  const bool is_short = handler_.was_short_of_room();
  if (is_short) short_at_ = now;
  const bool is_narrow = stream_window_ == narrow;
  if (is_short == is_narrow || (is_narrow && now - short_at_ < least_time_narrow)) return false;
  stream_window_ = is_short ? narrow : handler_.wide_windows().for_stream;
  const nghttp2_settings_entry setting{NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE,
                                       static_cast<std::uint32_t>(stream_window_)};
  nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, &setting, 1);
  ++unacknowledged_settings_;
  return true;
}

void ReceiveWindows::on_data(nghttp2_session* session, std::size_t bytes) {
  withheld_ += bytes;
  if (stream_window_ == narrow && unacknowledged_settings_ > 0) return;
  nghttp2_session_consume_connection(session, std::exchange(withheld_, 0));
}

void ReceiveWindows::on_settings_acknowledged(nghttp2_session* session) {
  --unacknowledged_settings_;
  on_data(session, 0);
}

}  // namespace byname::detail
