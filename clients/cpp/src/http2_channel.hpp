#pragma once

#include <byname/client/detail/byte_channel.hpp>

namespace byname::detail::remote {

/// A channel over byname's own transport. Throws `Error` for settings that cannot work.
std::shared_ptr<ByteChannel> make_http2_channel(std::string_view address,
                                                const ClientOptions& options);

}  // namespace byname::detail::remote
