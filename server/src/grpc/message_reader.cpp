#include "grpc/message_reader.hpp"

namespace byname::detail {

Result<Buffer*> MessageReader::next(std::string_view& input, Intake& intake) {
  constexpr Buffer* needs_more = nullptr;
  if (message_.size() < message_prefix_size) {
    if (!fill(input, message_prefix_size)) return needs_more;
    if (Status s = check_prefix(); !s.ok()) return s;
    intake.ask(missing());
  }
  try {
    if (!intake.waiting()) message_.reserve(missing());
    const bool whole = fill(input, whole_size());
    if (intake.waiting() && !intake.arrived_early(message_.size()))
      return lane_.refuse_for_memory();
    return whole ? &message_ : needs_more;
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  }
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

}  // namespace byname::detail
