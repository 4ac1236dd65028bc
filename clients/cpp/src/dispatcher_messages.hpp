#pragma once

#include <byname/client/detail/encoded_bytes.hpp>
#include <byname/codec/codec.hpp>
#include <byname/schema/dispatcher.hpp>

// Encoding and decoding the messages of byname.v1.Dispatcher.

namespace byname::detail::remote {

/// The protobuf codec of a type that needs no adapting.
template <class Message>
const Codec& message_codec() {
  // Never destroyed: a client's thread may outlive main.
  static const Codec* const codec = protobuf_codec(type_of<Message>()).release();
  return *codec;
}

/// Throws `Error` for a question that cannot travel.
template <class Question>
EncodedBytes encode_question(const Question& question) {
  StringOutput encoded;
  if (const Status status = message_codec<Question>().encode(&question, encoded); !status.ok()) {
    throw Error(Code::invalid_argument, std::string(status.message()));
  }
  return EncodedBytes(encoded.take());
}

/// A message's views point into `bytes`.
template <class Answer>
Status decode_answer(std::string_view bytes, Answer& answer) {
  Scratch scratch;
  Decoding decoding{.scratch = scratch, .refuse_unknown = false};
  return message_codec<Answer>().decode(bytes, &answer, decoding);
}

}  // namespace byname::detail::remote
