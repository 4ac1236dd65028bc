#include "discovery.hpp"

#include <byname/call/built_in_names.hpp>

namespace byname::detail {

Result<Call*> open_discovery(Lane& lane, CallSpec spec, CallObserver& observer) {
  const std::string name = std::string(schema_service_name) + ".openrpc";
  spec.name = name;
  spec.format = Format::protobuf;
  return Call::open(lane, std::move(spec), observer);
}

}  // namespace byname::detail
