#pragma once

#include <nghttp2/nghttp2.h>

#include <boost/container/small_vector.hpp>
#include <byname/http/metadata.hpp>

// What both roles need to talk to nghttp2.

namespace byname::detail {

inline constexpr std::uint32_t largest_frame = 1U << 20U;
inline constexpr std::size_t frame_header_size = 9;
/// What HTTP/2 adds to each header when it measures a list of them.
inline constexpr std::size_t header_overhead = 32;

using HeaderList = boost::container::small_vector<nghttp2_nv, 12>;

inline void add_header(HeaderList& list, Header header) {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  };
  list.push_back({bytes(header.key), bytes(header.value), header.key.size(), header.value.size(),
                  NGHTTP2_NV_FLAG_NONE});
}

inline std::string_view as_text(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace byname::detail
