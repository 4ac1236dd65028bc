#pragma once

#include <byname/http/messages.hpp>

namespace byname::detail {

/// Cuts bytes into gRPC messages, wherever the frames happened to break. It stops after each
/// prefix, so that a length can be refused, or wait, before any memory is taken for it.
class MessageReader {
 public:
  bool inside_message() const { return !message_.empty(); }
  bool has_prefix() const { return message_.size() >= message_prefix_size; }

  /// How much of the message has yet to come; 0 until its prefix is whole.
  std::size_t missing() const { return has_prefix() ? whole_size() - message_.size() : 0; }

  /// Takes bytes off `input`. Returns whether the prefix is whole.
  bool read_prefix(std::string_view& input) { return fill(input, message_prefix_size); }

  // Once it is.

  /// `accepts_compressed` says whether the sender named an encoding that can be inflated, which is
  /// done in the header `encoding_key`.
  Status check_flag(bool accepts_compressed,
                    std::string_view encoding_key = "grpc-encoding") const {
    const char flag = message_.data()[0];
    if (flag == 0 || (flag == 1 && accepts_compressed)) return {};
    return {Code::internal,
            flag == 1 ? "a message is compressed, but there is no " + std::string(encoding_key)
                      : "a message's compressed flag is neither 0 nor 1"};
  }
  std::size_t arrived() const { return message_.size(); }
  /// Takes the memory for the rest at once.
  void reserve() { message_.reserve(missing()); }
  /// Takes bytes off `input`. Returns the message, with its prefix, for the caller to empty; or
  /// null if it needs more.
  Buffer* read_rest(std::string_view& input) {
    return fill(input, whole_size()) ? &message_ : nullptr;
  }

 private:
  std::size_t whole_size() const { return message_prefix_size + message_length(message_.data()); }

  bool fill(std::string_view& input, std::size_t size) {
    const std::string_view taken = input.substr(0, size - message_.size());
    message_.append(taken);
    input.remove_prefix(taken.size());
    return message_.size() == size;
  }

  Buffer message_;
};

}  // namespace byname::detail
