#pragma once

#include <byname/call/http_route.hpp>
#include <byname/http/session.hpp>
#include <byname/net/listener.hpp>

namespace byname::detail {

class CredentialFiles;

/// One flag's addresses, what is served on them, and the limit on their connections. It must
/// outlive its lanes' connections.
class Site final : private Listener::Taker {
 public:
  /// Where an admin site's connections wait their turn to make way, oldest first.
  using AgeHook =
      boost::intrusive::list_base_hook<boost::intrusive::tag<Site>,
                                       boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
  struct Member : Guest, AgeHook {};

  /// An `admin` site has one lane, and counts in no metric. `credentials` may give it TLS.
  Site(const Options& options, std::span<const HttpRoute> routes, bool admin,
       const CredentialFiles* credentials);

  /// Binds the addresses, or throws `std::runtime_error`. Connections are dealt to `lanes` in turn.
  std::unique_ptr<Listener> listen(std::string_view flag, const std::string& addresses,
                                   std::span<const std::unique_ptr<Lane>> lanes);

  const std::span<const HttpRoute> routes;
  const bool admin;
  const CredentialFiles* const credentials;
  const HttpLimits limits;

  const WebAccess& web_access(bool on_loopback) const { return on_loopback ? loopback_ : public_; }
  std::size_t connections() const { return connections_; }
  bool is_full() const { return connections_ >= max_served_; }
  /// What a connection that came past the limit is told.
  std::string too_many_connections() const;
  /// From its lane: a connection has closed.
  void leave(bool surplus);

 private:
  bool can_take() const override;
  void take(int socket, bool on_loopback) override;
  void make_way_for(Member& newest);

  const WebAccess loopback_;
  const WebAccess public_;
  std::span<const std::unique_ptr<Lane>> lanes_;
  std::size_t dealt_ = 0;
  std::atomic<std::size_t> connections_ = 0;
  /// Those of them that are past the limit, and were accepted only to be told so.
  std::atomic<std::size_t> surplus_ = 0;
  std::size_t max_served_ = 0;
  std::size_t max_surplus_ = 0;
  boost::intrusive::list<Member, boost::intrusive::base_hook<AgeHook>,
                         boost::intrusive::constant_time_size<false>>
      by_age_;
  OccasionalWarning warning_;
};

}  // namespace byname::detail
