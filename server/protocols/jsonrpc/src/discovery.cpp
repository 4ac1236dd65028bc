#include "discovery.hpp"

#include <byname/call/built_in_names.hpp>
#include <byname/reflection/type_of.hpp>

namespace byname::detail {

Result<Call*> open_discovery(Lane& lane, CallSpec spec, CallObserver& observer) {
  const std::string name = std::string(schema_service_name) + ".openrpc";
  spec.name = name;
  spec.format = Format::protobuf;
  return Call::open(lane, std::move(spec), observer);
}

void unwrap_discovery(Outcome& outcome) {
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
