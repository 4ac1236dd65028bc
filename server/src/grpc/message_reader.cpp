#include "grpc/message_reader.hpp"

#include "grpc/gzip.hpp"

namespace byname::detail {

Result<Buffer*> MessageReader::next(std::string_view& input, Claim claim) {
  constexpr Buffer* needs_more = nullptr;
  if (message_.size() < message_prefix_size) {
    if (!fill(input, message_prefix_size)) return needs_more;
    if (Status s = check_prefix(); !s.ok()) return s;
    const std::size_t length = message_length(message_.data());
    if (input.size() < length) {
      if (Status s = hold_.try_set(length, claim); !s.ok()) return s;
    }
    message_.reserve(length);
  }
  if (!fill(input, message_prefix_size + message_length(message_.data()))) return needs_more;
  hold_.set(0);
  if (message_.data()[0] == 1) {
    if (Status s = inflate(); !s.ok()) return s;
  }
  return &message_;
}

bool MessageReader::fill(std::string_view& input, std::size_t size) {
  const std::string_view taken = input.substr(0, size - message_.size());
  message_.append(taken);
  input.remove_prefix(taken.size());
  return message_.size() == size;
}

Status MessageReader::check_prefix() {
  if (Status s = lane_.check_message_size(message_length(message_.data())); !s.ok()) return s;
  const char flag = message_.data()[0];
  if (flag == 0 || (flag == 1 && accepts_compressed_)) return {};
  return {Code::internal, flag == 1 ? "a message is compressed, but there is no grpc-encoding"
                                    : "a message's compressed flag is neither 0 nor 1"};
}

Status MessageReader::inflate() {
  Buffer inflated(message_.view().substr(0, message_prefix_size));
  if (!inflate_message(message_.view().substr(message_prefix_size),
                       message_prefix_size + lane_.options().max_message_bytes, inflated)) {
    return {Code::internal, "a compressed message is corrupt"};
  }
  const std::size_t length = inflated.size() - message_prefix_size;
  write_message_prefix(inflated.data(), length, true);
  message_.swap(inflated);
  return lane_.check_message_size(length);
}

}  // namespace byname::detail
