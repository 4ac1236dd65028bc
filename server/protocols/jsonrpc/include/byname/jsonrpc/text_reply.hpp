#pragma once

#include <byname/call/call.hpp>

namespace byname::detail {

/// For a call in protobuf whose result is a string: makes that text the reply's whole message. So
/// a built-in method's JSON reaches a caller as it was written.
void unwrap_text_reply(Outcome& outcome);

}  // namespace byname::detail
