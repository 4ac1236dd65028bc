#pragma once

#include <byname/call/call.hpp>
#include <byname/http/reply_headers.hpp>

namespace byname::detail {

/// Opens the call that a gRPC request asks for, by its path and by the metadata that byname defines
/// (see schema/dispatcher.hpp). Every gRPC transport begins here.
Result<Call*> open_grpc_call(Lane& lane, std::string_view path, CallSpec spec,
                             CallObserver& observer);

/// Gives `add` each trailer that byname sets on a call which ended so. The value is not yet in
/// base64, and lasts only until `add` returns.
void add_byname_trailers(const Status& status, bool started,
                         FunctionRef<void(std::string_view key, std::string_view value)> add);
/// The status, and those.
void add_grpc_ending(ReplyHeaders& trailers, const Status& status, bool started);

}  // namespace byname::detail
