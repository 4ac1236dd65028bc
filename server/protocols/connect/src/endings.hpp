#pragma once

#include <byname/call/call.hpp>

// How each protocol says how a call ended.

namespace byname::detail {

/// Connect's `Error`, in JSON.
void write_connect_error(const Status& failure, Output& output);
/// The method's trailers and byname's own.
HeaderBlock connect_trailers(const Outcome& outcome);

/// Each appends the last frame of a response.
void write_connect_ending(const Outcome& outcome, Buffer& frames);
void write_grpc_web_ending(const Outcome& outcome, Buffer& frames);

}  // namespace byname::detail
