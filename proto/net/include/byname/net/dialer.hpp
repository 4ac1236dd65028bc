#pragma once

#include <sys/socket.h>

#include <byname/net/doorbell.hpp>
#include <byname/reflection/status.hpp>
#include <vector>

namespace byname::detail {

/// Where a server listens.
struct Destination {
  /// A name, or an IP address with no brackets.
  std::string host;
  std::uint16_t port = 0;
  /// If this is set, a Unix socket stands in for the two above.
  std::string path;
};

/// Resolves a destination and connects to each of its addresses. One that is slow to answer does
/// not keep the next from being tried. It blocks until `limit` at most, or until `stop` rings.
class Dialer {
 public:
  Dialer(const Destination& destination, Clock::time_point limit, const Doorbell& stop);

  /// The next socket to connect, which does not block; or none once no address is left.
  FileDescriptor next();
  bool has_more() const { return tried_ < addresses_.size() || !attempts_.empty(); }
  /// Why the last address failed, or why there was none. Empty if nothing has failed.
  const std::string& failure() const { return failure_; }

 private:
  struct Address {
    sockaddr_storage bytes;
    socklen_t size;
  };

  static Result<std::vector<Address>> look_up(const std::string& host, std::uint16_t port,
                                              int flags);
  void resolve(const std::string& host, std::uint16_t port);
  void start_attempt(const Address& address);

  const Clock::time_point limit_;
  const Doorbell& stop_;
  std::vector<Address> addresses_;
  std::size_t tried_ = 0;
  std::vector<FileDescriptor> attempts_;
  std::string failure_;
};

}  // namespace byname::detail
