#pragma once

#include <byname/memory/buffer.hpp>

namespace byname::detail {

/// Appends inflated gzip or deflate, and stops once `output` is past `limit` bytes. False if the
/// data is corrupt.
bool inflate_message(std::string_view compressed, std::size_t limit, Buffer& output);

/// Appends `bytes` as gzip.
void gzip_message(std::string_view bytes, Buffer& output);

}  // namespace byname::detail
