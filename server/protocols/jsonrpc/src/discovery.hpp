#pragma once

#include <byname/call/call.hpp>

// `rpc.discover` is a call of byname.v1.Schema.openrpc, whose result is JSON text already. So it is
// made in protobuf, which leaves that text as it is.

namespace byname::detail {

inline constexpr std::string_view discover_name = "rpc.discover";

/// The call takes an empty request.
Result<Call*> open_discovery(Lane& lane, CallSpec spec, CallObserver& observer);

/// Makes that call's reply the JSON message that `rpc.discover` gives.
void unwrap_discovery(Outcome& outcome);

}  // namespace byname::detail
