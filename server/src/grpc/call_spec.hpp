#pragma once

#include "pipeline/call.hpp"

namespace byname::detail {

/// Opens the call that a gRPC request asks for, by its path and by the metadata that byname defines
/// (see proto/dispatcher.hpp). Every gRPC transport begins here.
Result<Call*> open_grpc_call(Lane& lane, std::string_view path, CallSpec spec,
                             CallObserver& observer);

}  // namespace byname::detail
