#include "http2/new_session.hpp"

#include <algorithm>
#include <byname/memory/pages.hpp>
#include <byname/memory/pool.hpp>
#include <cstring>
#include <new>

namespace byname::detail {
namespace {

/// nghttp2 makes several small objects for each request, in bursts that overflow malloc's
/// per-thread cache, so those come from the pools. Larger objects last as long as their connection,
/// and rounding them up would only waste memory.
constexpr std::size_t largest_pooled = 512;
/// A connection's frame buffer is just over this size, and is mostly never written. It would be
/// resident whenever it reuses memory that was, as it does after each TLS handshake.
constexpr std::size_t largest_left_resident = std::size_t{16} << 10U;

void* allocate(std::size_t size, void* /*user*/) noexcept {
  try {
    if (size <= largest_pooled) return BlockPool::lease(size, Purpose::buffer);
    void* block = BlockPool::lease_unpooled(size);
    if (size > largest_left_resident) discard_pages(block, size);
    return block;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void deallocate(void* block, void* /*user*/) noexcept {
  if (block != nullptr) BlockPool::release(block);
}

void* allocate_zeroed(std::size_t count, std::size_t size, void* user) noexcept {
  void* block = allocate(count * size, user);
  return block != nullptr ? std::memset(block, 0, count * size) : nullptr;
}

void* reallocate(void* old, std::size_t size, void* user) noexcept {
  void* block = allocate(size, user);
  if (block == nullptr || old == nullptr) return block;
  std::memcpy(block, old, std::min(size, BlockPool::capacity(old)));
  BlockPool::release(old);
  return block;
}

const nghttp2_option* new_options() {
  nghttp2_option* options = nullptr;
  if (nghttp2_option_new(&options) != 0) throw std::bad_alloc();
  nghttp2_option_set_no_auto_window_update(options, 1);
  nghttp2_option_set_no_closed_streams(options, 1);
  // gRPC's peers send metadata with spaces at its ends, which are trimmed.
  nghttp2_option_set_no_rfc9113_leading_and_trailing_ws_validation(options, 1);
  // The end that receives metadata says how much is too much.
  nghttp2_option_set_max_send_header_block_length(options, INT32_MAX);
  // Each deadline that passes is a reset. A cancelled call costs no more than one that is served.
  nghttp2_option_set_stream_reset_rate_limit(options, INT32_MAX, INT32_MAX);
  return options;
}

}  // namespace

nghttp2_session* new_nghttp2_session(decltype(&nghttp2_session_client_new3) make,
                                     const nghttp2_session_callbacks* callbacks, void* user) {
  static const nghttp2_option* const options = new_options();
  static nghttp2_mem memory{nullptr, &allocate, &deallocate, &allocate_zeroed, &reallocate};
  nghttp2_session* session = nullptr;
  if (make(&session, callbacks, user, options, &memory) != 0) throw std::bad_alloc();
  return session;
}

}  // namespace byname::detail
