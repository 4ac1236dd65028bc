#pragma once

#include <byname/schema/descriptors.hpp>

namespace byname {

/// The OpenRPC document of these services, with JSON Schemas for what `json_codec` writes. A server
/// stream's result is the array of its items. Methods that read a stream, or that cannot do
/// without a callback, are left out.
std::string openrpc_document(std::span<const ServiceSchema> services);

}  // namespace byname
