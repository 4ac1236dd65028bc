#pragma once

#include <byname/reflection/async.hpp>
#include <byname/schema/dispatcher.hpp>

namespace byname::detail {

/// byname.v1.Dispatcher.Pipe. It must be concurrent and nonblocking, so that it runs on its lane.
boost::asio::awaitable<void> serve_pipe(Context& context, Source<v1::PipeRequest> in,
                                        Sink<v1::PipeReply> out);

}  // namespace byname::detail
