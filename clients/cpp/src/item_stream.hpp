#pragma once

#include <byname/client/detail/item_stream.hpp>

namespace byname::detail::remote {

/// Starts a call that streams, and that has been prepared: on a pipe if it needs one, and otherwise
/// on a stream of its own.
std::unique_ptr<ItemStream> open_item_stream(std::shared_ptr<ClientSession> session,
                                             std::shared_ptr<PendingCall> call);
/// Always on a pipe. The call may have failed already.
std::unique_ptr<AsyncItemStream> open_async_item_stream(std::shared_ptr<ClientSession> session,
                                                        std::shared_ptr<PendingCall> call);

}  // namespace byname::detail::remote
