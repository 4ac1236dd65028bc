#pragma once

#include <byname/jsonrpc/text_reply.hpp>

// `rpc.discover` is a call of byname.v1.Schema.openrpc, whose result is JSON text already. So it is
// made in protobuf, which leaves that text as it is.

namespace byname::detail {

inline constexpr std::string_view discover_name = "rpc.discover";

/// The call takes an empty request, and its outcome needs `unwrap_text_reply`.
Result<Call*> open_discovery(Lane& lane, CallSpec spec, CallObserver& observer);

}  // namespace byname::detail
