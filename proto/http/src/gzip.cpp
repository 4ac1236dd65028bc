#include <byname/http/gzip.hpp>

#define ZLIB_CONST
#include <zlib.h>

namespace byname::detail {
namespace {

constexpr int gzip_header = 16;
constexpr int either_header = 32;
constexpr int default_memory_level = 8;

z_stream reading(std::string_view bytes) {
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  return stream;
}

/// Runs zlib once, with `room` more bytes of `output` to write to.
int pump(z_stream& stream, int (*step)(z_streamp, int), int flush, std::size_t room,
         Buffer& output) {
  stream.next_out = reinterpret_cast<Bytef*>(output.reserve(room));
  stream.avail_out = static_cast<uInt>(room);
  const int result = step(&stream, flush);
  output.set_size(output.size() + room - stream.avail_out);
  return result;
}

}  // namespace

bool inflate_message(std::string_view compressed, std::size_t limit, Buffer& output) {
  z_stream stream = reading(compressed);
  int result = inflateInit2(&stream, MAX_WBITS + either_header);
  while (result == Z_OK && output.size() <= limit) {
    const std::size_t doubled = std::max(output.size(), 4 * compressed.size() + 64);
    result =
        pump(stream, &inflate, Z_NO_FLUSH, std::min(doubled, limit + 1 - output.size()), output);
  }
  inflateEnd(&stream);
  return output.size() > limit || (result == Z_STREAM_END && stream.avail_in == 0);
}

void gzip_message(std::string_view bytes, Buffer& output) {
  z_stream stream = reading(bytes);
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + gzip_header, default_memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  pump(stream, &deflate, Z_FINISH, deflateBound(&stream, bytes.size()), output);
  deflateEnd(&stream);
}

}  // namespace byname::detail
