#pragma once

#include <byname/net/dialer.hpp>

namespace byname::detail::remote {

/// A proxy that opens a tunnel to one server, by HTTP's CONNECT.
class HttpProxy {
 public:
  /// The one that the environment names for `server`, if any. Throws `Error` for a bad address.
  static std::optional<HttpProxy> for_server(const Destination& server);

  const Destination& destination() const { return destination_; }
  /// Asks for the tunnel on a socket to the proxy. Returns why that failed, or nothing.
  std::string open_tunnel(const FileDescriptor& socket, Clock::time_point limit,
                          const Doorbell& stop) const;

 private:
  Destination destination_;
  std::string request_;
};

}  // namespace byname::detail::remote
