#include "net/listener.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <boost/algorithm/string.hpp>
#include <byname/execution/log.hpp>
#include <byname/reflection/names.hpp>
#include <future>

#include "net/address.hpp"
#include "net/listen_address.hpp"

namespace byname::detail {
namespace {

using boost::asio::ip::tcp;

constexpr std::chrono::milliseconds accept_retry(10);

std::string_view port_of(std::string_view address) {
  return address.substr(address.rfind(':') + 1);
}

std::vector<std::string> distinct_addresses(const std::string& joined) {
  std::vector<std::string> given;
  std::vector<std::string> distinct;
  for (std::string& address : boost::split(given, joined, boost::is_any_of(","))) {
    boost::trim(address);
    if (port_of(address) == "0" || std::ranges::count(distinct, address) == 0) {
      distinct.push_back(address);
    }
  }
  return distinct;
}

/// Callers never get the last descriptors: probes, refusals and the program itself need some.
void set_connection_limits(Site& site, std::size_t max_connections) {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  const std::size_t kept_back = std::min<std::size_t>(descriptors.rlim_cur / 4, 512);
  site.max_surplus = kept_back / 4;
  site.max_served = site.admin
                        ? kept_back / 8 + 1
                        : std::min<std::size_t>(max_connections, descriptors.rlim_cur - kept_back);
}

}  // namespace

std::size_t Sites::connections() const {
  std::size_t count = 0;
  for (const Site& site : all) count += site.connections;
  return count;
}

std::size_t Sites::surplus() const {
  std::size_t count = 0;
  for (const Site& site : all) count += site.surplus;
  return count;
}

class Listener::Acceptor : public std::enable_shared_from_this<Acceptor> {
 public:
  Acceptor(tcp::acceptor socket, Sites& sites, std::vector<Loop*> loops)
      : sites_(sites),
        site_(sites.all.emplace_back()),
        loops_(std::move(loops)),
        socket_(std::move(socket)),
        retry_(home().context()) {
    site_.admin = sites.admin;
    site_.scraper = sites.scraper;
    site_.tls = sites.tls;
    site_.loopback = socket_.local_endpoint().address().is_loopback();
    set_connection_limits(site_, home().lane().options().max_connections);
  }

  Loop& home() const { return *loops_.front(); }

  void accept() {
    if (!socket_.is_open()) return;
    const auto again = [self = shared_from_this()](const boost::system::error_code&) {
      self->accept();
    };
    if (take_waiting()) return socket_.async_wait(tcp::acceptor::wait_read, again);
    retry_.expires_after(accept_retry);
    retry_.async_wait(again);
  }

  void close() {
    if (!socket_.is_open()) return;
    take_waiting();
    socket_.close();
    retry_.cancel();
  }

 private:
  /// False if the system is short of something, such as descriptors: try again later.
  bool take_waiting() {
    for (int taken = 0; taken < SOMAXCONN; ++taken) {
      // The loop has yet to close those that made way.
      if (site_.admin && sites_.connections() > 2 * site_.max_served) return false;
      const int socket = ::accept4(socket_.native_handle(), nullptr, nullptr, SOCK_CLOEXEC);
      if (socket >= 0) {
        deal(socket);
      } else if (const int error = errno; error == EAGAIN) {
        return true;
      } else if (error != ECONNABORTED && error != EINTR) {
        warn("cannot accept connections for now: " + std::generic_category().message(error));
        return false;
      }
    }
    return true;
  }

  /// At most once a minute, since peers can cause it.
  void warn(std::string_view message) {
    if (Clock::now() < next_warning_) return;
    next_warning_ = Clock::now() + std::chrono::minutes(1);
    log(Severity::warning, message);
  }

  void deal(int socket) {
    const bool surplus =
        !site_.admin && sites_.connections() >= site_.max_served + sites_.surplus();
    if (surplus) {
      home().lane().stats().refused(Refusal::connections);
      warn("refusing connections: " + too_many_connections(site_));
      if (sites_.surplus() >= site_.max_surplus) return void(::close(socket));
      ++site_.surplus;
    }
    Loop* loop = loops_[dealt_++ % loops_.size()];
    ++site_.connections;
    loop->post([loop, socket, surplus, &site = site_] { loop->adopt(socket, site, surplus); });
  }

  const Sites& sites_;
  Site& site_;
  std::vector<Loop*> loops_;
  tcp::acceptor socket_;
  boost::asio::steady_timer retry_;
  std::size_t dealt_ = 0;
  Clock::time_point next_warning_;
};

Listener::Listener(std::string_view flag, const std::string& addresses, Sites& sites,
                   const std::vector<Loop*>& loops)
    : home_(*loops.front()) {
  const std::vector<std::string> list = distinct_addresses(addresses);
  for (const std::string& asked : list) {
    const bool port_is_shared =
        port_of(asked) != "0" && std::ranges::count(list, port_of(asked), &port_of) > 1;
    try {
      std::vector<tcp::acceptor> sockets = listen_on(home_.context(), asked, port_is_shared);
      const tcp::endpoint first = sockets.front().local_endpoint();
      bound_.push_back({asked, address_text(first), first.address().is_loopback()});
      for (tcp::acceptor& socket : sockets) {
        acceptors_.push_back(std::make_shared<Acceptor>(std::move(socket), sites, loops));
      }
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(
          fmt::format("cannot listen on {} ({}): {}", quoted(asked), flag, error.what()));
    }
  }
}

Listener::~Listener() { close(); }

void Listener::start() {
  for (const auto& acceptor : acceptors_) home_.post([acceptor] { acceptor->accept(); });
}

void Listener::close() {
  const auto closed = std::make_shared<std::promise<void>>();
  home_.post([acceptors = acceptors_, closed] {
    for (const auto& acceptor : acceptors) acceptor->close();
    closed->set_value();
  });
  closed->get_future().wait();
}

}  // namespace byname::detail
