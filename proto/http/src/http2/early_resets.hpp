#pragma once

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <span>

#include "http2/fields.hpp"

namespace byname::detail {

/// Takes out of a client's bytes each RST_STREAM for a stream that it has yet to open.
///
/// gRPC's C core sends one when a call is cancelled before its headers are written, and gRPC's
/// servers ignore it. nghttp2 follows the RFC, and would end every other call on the connection.
class EarlyResetFilter {
 public:
  using Bytes = std::span<const std::uint8_t>;

  /// Gives `receive` all the rest, nearly always in one piece. Stops if that returns false.
  template <class Receive>
  bool pass(Bytes bytes, Receive receive) {
    const std::uint8_t* kept = bytes.data();
    const auto drop = [&](Bytes part) {
      const Bytes before(kept, part.data());
      kept = part.data() + part.size();
      return before.empty() || receive(before);
    };
    while (!bytes.empty()) {
      const std::size_t wanted = payload_left_ > 0 ? payload_left_ : frame_header_size - held_;
      const Bytes part = bytes.first(std::min(wanted, bytes.size()));
      bytes = bytes.subspan(part.size());
      if (payload_left_ > 0) {
        payload_left_ -= part.size();
        if (dropping_ && !drop(part)) return false;
      } else if (part.size() == frame_header_size) {
        begin_frame(part);
        if (dropping_ && !drop(part)) return false;
      } else if (!drop(part) || (completes_kept_header(part) && !receive(Bytes(header_)))) {
        return false;
      }
    }
    return drop(bytes);
  }

 private:
  void begin_frame(Bytes header) {
    constexpr std::size_t type_at = 3;
    constexpr std::size_t stream_at = 5;
    constexpr std::size_t reset_size = 4;
    const std::uint32_t stream = boost::endian::load_big_u32(&header[stream_at]) & INT32_MAX;
    payload_left_ = boost::endian::load_big_u24(header.data());
    if (header[type_at] == NGHTTP2_HEADERS) newest_stream_ = std::max(newest_stream_, stream);
    dropping_ = header[type_at] == NGHTTP2_RST_STREAM && payload_left_ == reset_size &&
                stream > newest_stream_ && stream % 2 == 1;
  }

  /// A frame's header that comes in pieces is held back until it is whole.
  bool completes_kept_header(Bytes part) {
    std::ranges::copy(part, header_.begin() + held_);
    held_ = (held_ + part.size()) % frame_header_size;
    if (held_ > 0) return false;
    begin_frame(header_);
    return !dropping_;
  }

  std::size_t payload_left_ = NGHTTP2_CLIENT_MAGIC_LEN;
  std::size_t held_ = 0;
  std::uint32_t newest_stream_ = 0;
  std::array<std::uint8_t, frame_header_size> header_{};
  bool dropping_ = false;
};

}  // namespace byname::detail
