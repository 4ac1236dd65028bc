#include <byname/jsonrpc/text_reply.hpp>
#include <byname/reflection/type_of.hpp>

namespace byname::detail {

void unwrap_text_reply(Outcome& outcome) {
  if (!outcome.status.ok()) return;
  const Buffer reply = std::move(outcome.reply);
  Scratch scratch(pooled_memory());
  Decoding decoding{scratch};
  std::string_view document;
  outcome.status = protobuf_codec(type_of<std::string_view>())
                       ->decode(reply.view().substr(message_prefix_size), &document, decoding);
  append_message(outcome.reply, {document});
}

}  // namespace byname::detail
