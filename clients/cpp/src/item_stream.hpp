#pragma once

#include <byname/client/stream.hpp>

namespace byname::detail::remote {

/// Starts a call that streams. Unless the caller writes the stream, `request` holds its arguments.
std::unique_ptr<ItemStream> open_item_stream(std::shared_ptr<Session> session, Request request);

}  // namespace byname::detail::remote
