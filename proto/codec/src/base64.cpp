#include <openssl/evp.h>

#include <byname/codec/base64.hpp>
#include <string>

namespace byname {
namespace {

/// OpenSSL counts in `int`, so long input goes in pieces of whole groups.
constexpr std::size_t bytes_per_piece = std::size_t{3} << 24U;

const unsigned char* unsigned_data(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

/// Reads only the standard alphabet, padded and on one line.
std::optional<std::string_view> read_standard(std::string_view text, char* room) {
  // OpenSSL reads "=" as a zero anywhere, and trims some characters from both ends.
  const std::size_t padding = text.size() - std::min(text.find('='), text.size());
  if (text.size() % 4 != 0 || padding > 2 || (padding == 2 && !text.ends_with('='))) return {};
  std::size_t size = 0;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, bytes_per_piece / 3 * 4);
    const int count = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(room + size),
                                      unsigned_data(piece), static_cast<int>(piece.size()));
    if (count != static_cast<int>(base64_room(piece))) return {};
    size += count;
    text.remove_prefix(piece.size());
  }
  return std::string_view(room, size - padding);
}

std::string standardised(std::string_view text) {
  std::string standard;
  standard.reserve(text.size() + 2);
  for (const char c : text) {
    if (c != '\r' && c != '\n') standard += c == '-' ? '+' : c == '_' ? '/' : c;
  }
  if (!standard.ends_with('=')) standard.append((4 - standard.size() % 4) % 4, '=');
  return standard;
}

}  // namespace

void write_base64(std::string_view bytes, Output& output) {
  // One more for the terminator that OpenSSL writes.
  output.reserve((bytes.size() + 2) / 3 * 4 + 1);
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, bytes_per_piece);
    auto* end = reinterpret_cast<unsigned char*>(output.data() + output.size());
    output.set_size(output.size() +
                    EVP_EncodeBlock(end, unsigned_data(piece), static_cast<int>(piece.size())));
    bytes.remove_prefix(piece.size());
  }
}

std::optional<std::string_view> read_base64(std::string_view text, char* room) {
  const std::optional<std::string_view> bytes = read_standard(text, room);
  return bytes ? bytes : read_standard(standardised(text), room);
}

}  // namespace byname
