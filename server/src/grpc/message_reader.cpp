#include "grpc/message_reader.hpp"

#include "grpc/gzip.hpp"

namespace byname::detail {
namespace {

std::string_view take_front(std::string_view& input, std::size_t most) {
  const std::string_view taken = input.substr(0, most);
  input.remove_prefix(taken.size());
  return taken;
}

}  // namespace

Result<std::optional<MessageReader::Read>> MessageReader::next(std::string_view& input) {
  if (prefix_size_ < prefix_.size()) {
    const std::string_view part = take_front(input, prefix_.size() - prefix_size_);
    prefix_size_ += part.copy(&prefix_[prefix_size_], part.size());
    if (prefix_size_ < prefix_.size()) return std::optional<Read>();
    if (Status s = check_prefix(); !s.ok()) return s;
    const std::size_t length = message_length(prefix_.data());
    if (input.size() >= length) return finish(take_front(input, length));
    if (Status s = hold_.try_set(length); !s.ok()) return s;
    partial_.reserve(length);
  }
  const std::size_t length = message_length(prefix_.data());
  partial_.append(take_front(input, length - partial_.size()));
  if (partial_.size() < length) return std::optional<Read>();
  hold_.set(0);
  return finish(partial_.view());
}

Status MessageReader::check_prefix() {
  if (Status s = lane_.check_message_size(message_length(prefix_.data())); !s.ok()) return s;
  if (prefix_[0] == 0 || (prefix_[0] == 1 && accepts_compressed_)) return {};
  return {Code::internal, prefix_[0] == 1 ? "a message is compressed, but there is no grpc-encoding"
                                          : "a message's compressed flag is neither 0 nor 1"};
}

Result<std::optional<MessageReader::Read>> MessageReader::finish(std::string_view bytes) {
  prefix_size_ = 0;
  Read read{{bytes, prefix_[0] == 1}, std::move(partial_)};
  if (read.message.compressed) {
    Buffer inflated;
    if (!inflate_message(bytes, lane_.options().max_message_bytes, inflated)) {
      return Status(Code::internal, "a compressed message is corrupt");
    }
    if (Status s = lane_.check_message_size(inflated.size()); !s.ok()) return s;
    read.owned = std::move(inflated);
    read.message.bytes = read.owned.view();
  }
  return std::optional(std::move(read));
}

}  // namespace byname::detail
