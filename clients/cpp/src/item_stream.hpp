#pragma once

#include <byname/client/detail/item_stream.hpp>

namespace byname::detail::remote {

/// Starts a call that streams. Unless the caller writes the stream, `request` holds its arguments.
std::unique_ptr<ItemStream> open_item_stream(std::shared_ptr<ClientSession> session,
                                             EncodedRequest request);

}  // namespace byname::detail::remote
