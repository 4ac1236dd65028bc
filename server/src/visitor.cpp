#include "visitor.hpp"

#include <byname/call/budget/share.hpp>
#include <byname/call/built_in_names.hpp>
#include <byname/net/tls_stream.hpp>

#include "credential_files.hpp"
#include "peer_timeouts.hpp"

namespace byname::detail {
namespace {

class Visitor final : public Site::Member, private Connection::Owner, private HttpHandler {
 public:
  Visitor(Lane& lane, Site& site, int socket, bool on_loopback, bool surplus)
      : lane_(lane),
        site_(site),
        web_(site.web_access(on_loopback)),
        surplus_(surplus),
        share_(std::make_shared<Share>(lane.ledger())),
        unsent_(*share_, Holding::reply),
        connection_(lane.loop(), socket,
                    site.credentials != nullptr ? site.credentials->tls() : nullptr, *this),
        timeouts_(connection_, lane, site, *share_, surplus) {
    count(&LaneStats::connections, 1);
    count(&LaneStats::connections_accepted, 1);
  }

 private:
  void count(Counter LaneStats::* counter, std::int64_t amount) const {
    if (!site_.admin) (lane_.stats().*counter).add(amount);
  }

  // As the lane's guest.

  void on_drain() override { timeouts_.drain(); }
  void on_close() override { connection_.close(); }
  void on_credentials_changed() override {
    const TlsStream* tls = connection_.tls();
    if (tls != nullptr && !tls->trusted_by(*site_.credentials->tls())) connection_.close();
  }

  // As the connection's owner.

  std::unique_ptr<Protocol> choose_protocol(std::string_view first_bytes) override {
    const TlsStream* tls = connection_.tls();
    peer_ = std::make_shared<const Peer>(connection_.socket().peer_address(),
                                         tls != nullptr ? tls->certificate_name() : std::nullopt,
                                         share_);
    return HttpSession::choose(connection_, *this, first_bytes);
  }
  void on_read(std::size_t bytes) override {
    count(&LaneStats::bytes_received, static_cast<std::int64_t>(bytes));
    timeouts_.on_read(bytes);
  }
  void on_written(std::size_t bytes) override {
    count(&LaneStats::bytes_sent, static_cast<std::int64_t>(bytes));
    timeouts_.on_written(bytes);
  }
  void on_unsent(std::size_t bytes) override { unsent_.set(bytes); }
  void on_tls_failure() override { lane_.stats().refused(Refusal::tls); }
  void on_closed() override {
    count(&LaneStats::connections, -1);
    Site& site = site_;
    const bool surplus = surplus_;
    delete this;
    site.leave(surplus);
  }

  // As the handler of its requests.

  const HttpLimits& limits() const override { return site_.limits; }

  std::unique_ptr<Exchange> open(RequestHead& head, Responder& responder) override {
    const Request request = request_for(head);
    const HttpRoute* route = route_for(request);
    if ((surplus_ || share_->overloaded()) && !site_.admin && head.path != health_check_path)
        [[unlikely]] {
      // As with a request that waited, the rest of it may be far down a proxy's queue.
      if (head.http2) responder.pause_request();
      return refuse(route, request, responder, 429,
                    surplus_ ? overload(site_.too_many_connections()) : lane_.refuse_for_memory());
    }
    if (route == nullptr || route->open_to_pages) {
      if (const Status refusal = web_.check_host(head.host); !refusal.ok()) {
        return refuse(route, request, responder, 403, refusal);
      }
    }
    if (route != nullptr) return route->open(request, responder);
    respond_with_text(responder, 404, "not found; calls go to POST /rpc or POST /rpc/<name>");
    return nullptr;
  }

  void refuse(RequestHead& head, Responder& responder, int status, const Status& reason) override {
    const Request request = request_for(head);
    refuse(route_for(request), request, responder, status, reason);
  }

  static std::nullptr_t refuse(const HttpRoute* route, const Request& request, Responder& responder,
                               int status, const Status& reason) {
    if (route != nullptr && route->refuse != nullptr) {
      route->refuse(request, responder, status, reason);
    } else {
      respond_with_text(responder, status, reason.message());
    }
    return nullptr;
  }

  Request request_for(RequestHead& head) const {
    Request request{lane_,     web_,      head.http2,         head.method,
                    head.path, head.host, Origin::make(peer_)};
    request.origin->metadata = std::move(head.headers);
    return request;
  }

  const HttpRoute* route_for(const Request& request) const {
    for (const HttpRoute& route : site_.routes) {
      if (route.claims(request)) return &route;
    }
    return nullptr;
  }

  void note(Event event) override {
    switch (event) {
      case Event::progress: return timeouts_.note_progress();
      case Event::headers_too_large: return lane_.stats().refused(Refusal::header_bytes);
      case Event::stream_refused: return lane_.stats().refused(Refusal::streams);
      case Event::peer_stalled: return lane_.stats().refused(Refusal::stalled_peer);
    }
  }

  void count_streams(std::int64_t bytes) override { share_->add(Holding::aside, bytes); }
  void count_unsent(std::int64_t bytes) override { share_->add(Holding::reply, bytes); }

  Windows wide_windows() const override {
    constexpr std::int64_t kib = 1024;
    const Budget& budget = *share_->budget;
    // If every connection sent one such request unasked, they would take a share between them.
    return {static_cast<std::int32_t>(
                std::clamp(budget.share / budget.connections, 64 * kib, 4096 * kib + 64)),
            static_cast<std::int32_t>(std::clamp(budget.share / 4, 1024 * kib, 16'384 * kib))};
  }
  bool was_short_of_room() override {
    return std::exchange(share_->was_short, false) || share_->short_of_room();
  }
  bool holds_large_request() const override {
    return share_->held(Holding::request) > 0 || share_->held(Holding::aside) > 0;
  }

  Lane& lane_;
  Site& site_;
  const WebAccess& web_;
  const bool surplus_;
  const std::shared_ptr<Share> share_;
  /// Known from the first bytes on, when a handshake is over.
  std::shared_ptr<const Peer> peer_;
  Hold unsent_;
  Connection connection_;
  PeerTimeouts timeouts_;
};

}  // namespace

Site::Member& make_visitor(Lane& lane, Site& site, int socket, bool on_loopback, bool surplus) {
  return *new Visitor(lane, site, socket, on_loopback, surplus);
}

}  // namespace byname::detail
