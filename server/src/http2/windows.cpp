#include "http2/windows.hpp"

namespace byname::detail {
namespace {

constexpr std::int64_t kib = 1024;
/// Each change of windows costs both ends a walk over every stream.
constexpr std::chrono::seconds least_time_narrow(1);

}  // namespace

std::int32_t ReceiveWindows::wide() const {
  // If every connection sent one such request unasked, they would take a share between them.
  const Budget& budget = *share_.budget;
  return static_cast<std::int32_t>(
      std::clamp(budget.share / budget.connections, 64 * kib, 4096 * kib + 64));
}

std::int32_t ReceiveWindows::connection_window() const {
  return static_cast<std::int32_t>(std::clamp(share_.budget->share / 4, 1024 * kib, 16'384 * kib));
}

bool ReceiveWindows::adjust(nghttp2_session* session, Clock::time_point now) {
  const bool is_short = std::exchange(share_.was_short, false) || share_.short_of_room();
  if (is_short) short_at_ = now;
  const bool is_narrow = stream_window_ == narrow;
  if (is_short == is_narrow || (is_narrow && now - short_at_ < least_time_narrow)) return false;
  stream_window_ = is_short ? narrow : wide();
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
