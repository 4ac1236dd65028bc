#pragma once

#include <byname/codec/base64.hpp>
#include <byname/memory/buffer.hpp>

namespace byname::detail {

/// Reads the body of gRPC-Web's text form. It is base64 that may be padded wherever its sender
/// flushed, and that comes in pieces which are cut anywhere.
class Base64Reader {
 public:
  /// Appends what can be read so far, or all after the `last` piece. False if it is not base64.
  bool read(std::string_view piece, bool last, Buffer& bytes) {
    constexpr std::size_t group = 4;
    Buffer text = std::move(left_over_);
    char* end = text.reserve(piece.size());
    end = std::ranges::copy_if(piece, end, [](char c) { return c != '\n' && c != '\r'; }).out;
    text.set_size(end - text.data());
    const std::size_t ready = last ? text.size() : text.size() / group * group;
    for (std::string_view rest = text.view().substr(0, ready); !rest.empty();) {
      const std::size_t padding = std::min(rest.find('='), rest.size());
      const std::string_view run = rest.substr(0, (padding / group + 1) * group);
      const auto decoded = read_base64(run, bytes.reserve(base64_room(run)));
      if (!decoded) return false;
      bytes.set_size(bytes.size() + decoded->size());
      rest.remove_prefix(run.size());
    }
    left_over_.append(text.view().substr(ready));
    return true;
  }

 private:
  /// The start of a group.
  Buffer left_over_;
};

}  // namespace byname::detail
