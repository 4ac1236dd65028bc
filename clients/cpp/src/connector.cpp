#include "connector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace byname::detail::remote {
namespace {

/// A server has as long to answer a new connection as it would have on an old one, within reason.
Clock::duration time_to_connect(Clock::duration keepalive) {
  constexpr Clock::duration least = std::chrono::seconds(2);
  constexpr Clock::duration most = std::chrono::seconds(20);
  return keepalive.count() == 0 ? most : std::clamp(2 * keepalive, least, most);
}

/// Returns why it failed, or nothing.
std::string establish(ClientConnection& connection, Clock::time_point limit, const Doorbell& stop) {
  for (connection.flush(); !connection.is_established(); connection.flush()) {
    if (!connection.failure().empty()) return connection.failure();
    std::array interests{connection.socket().interest(), stop.interest()};
    if (connection.socket().prepare_to_sleep()) await_events(interests, limit);
    const Clock::time_point now = Clock::now();
    if (interests[1].revents != 0 || now >= limit) return "the server did not answer in time";
    connection.receive(now);
  }
  return connection.takes_streams() ? "" : "the server closed the connection at once";
}

}  // namespace

Result<std::unique_ptr<ClientConnection>> connect_to(const ConnectionSettings& settings,
                                                     const Doorbell& stop) {
  const Clock::time_point limit = Clock::now() + time_to_connect(settings.keepalive);
  std::string failure;
  try {
    Dialer dialer(settings.proxy ? settings.proxy->destination() : settings.destination, limit,
                  stop);
    while (FileDescriptor socket = dialer.next()) {
      failure = settings.proxy ? settings.proxy->open_tunnel(socket, limit, stop) : "";
      if (!failure.empty()) continue;
      std::shared_ptr<SharedLink> link;
      if (settings.shares_memory) link = SharedLink::request(socket.get(), limit, stop).value();
      auto connection = std::make_unique<ClientConnection>(
          std::make_unique<ClientSocket>(std::move(socket), std::move(link), settings.tls,
                                         settings.server_name),
          settings.keepalive);
      // An address that accepts and never speaks must leave time for the others.
      const Clock::time_point now = Clock::now();
      failure = establish(*connection, dialer.has_more() ? now + (limit - now) / 2 : limit, stop);
      if (failure.empty()) return connection;
    }
    if (failure.empty()) failure = dialer.failure();
  } catch (const std::exception& error) {
    failure = error.what();
  }
  return Status(Code::unavailable,
                fmt::format("cannot connect to {}{}: {}", settings.address,
                            settings.proxy ? " through the proxy" : "", failure));
}

}  // namespace byname::detail::remote
