#include "net/listener.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <byname/dispatch/log.hpp>
#include <byname/reflection/names.hpp>
#include <charconv>
#include <future>

#include "net/address.hpp"

namespace byname::detail {
namespace {

using boost::asio::ip::tcp;

constexpr std::chrono::milliseconds accept_retry(10);

/// An empty host is every interface. A name that has both kinds of address is taken as IPv4.
tcp::endpoint parse_address(boost::asio::io_context& context, std::string_view address) {
  const std::size_t colon = address.rfind(':');
  std::uint16_t port = 0;
  const char* end = address.data() + address.size();
  const auto parsed = std::from_chars(address.data() + colon + 1, end, port);
  if (colon == std::string_view::npos || parsed.ec != std::errc() || parsed.ptr != end) {
    throw std::runtime_error("expected HOST:PORT, such as 127.0.0.1:50051");
  }
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty()) return {tcp::v4(), port};
  const auto found = tcp::resolver(context).resolve(host, "", tcp::resolver::flags());
  const auto v4 = std::find_if(found.begin(), found.end(), [](const auto& entry) {
    return entry.endpoint().address().is_v4();
  });
  return {(v4 != found.end() ? v4 : found.begin())->endpoint().address(), port};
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

class Listener::Acceptor : public std::enable_shared_from_this<Acceptor> {
 public:
  Acceptor(const std::string& address, Site& site, std::vector<Loop*> loops)
      : site_(site),
        loops_(std::move(loops)),
        socket_(home().context(), parse_address(home().context(), address)),
        retry_(home().context()) {
    socket_.non_blocking(true);
    set_connection_limits(site, home().lane().options().max_connections);
  }

  Loop& home() const { return *loops_.front(); }
  tcp::endpoint endpoint() const { return socket_.local_endpoint(); }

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
      if (site_.admin && site_.connections > 2 * site_.max_served) return false;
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
    const bool surplus = !site_.admin && site_.connections >= site_.max_served + site_.surplus;
    if (surplus) {
      home().lane().stats().refused(Refusal::connections);
      warn("refusing connections: " + too_many_connections(site_));
      if (site_.surplus >= site_.max_surplus) return void(::close(socket));
      ++site_.surplus;
    }
    Loop* loop = loops_[dealt_++ % loops_.size()];
    ++site_.connections;
    loop->post([loop, socket, surplus, &site = site_] { loop->adopt(socket, site, surplus); });
  }

  Site& site_;
  std::vector<Loop*> loops_;
  tcp::acceptor socket_;
  boost::asio::steady_timer retry_;
  std::size_t dealt_ = 0;
  Clock::time_point next_warning_;
};

Listener::Listener(std::string_view flag, const std::string& address, Site& site,
                   std::vector<Loop*> loops) {
  const auto refuse = [&](std::string_view reason) {
    throw std::runtime_error(
        fmt::format("cannot listen on {} ({}): {}", quoted(address), flag, reason));
  };
  try {
    acceptor_ = std::make_shared<Acceptor>(address, site, std::move(loops));
  } catch (const boost::system::system_error& error) {
    refuse(error.code().message());
  } catch (const std::runtime_error& error) {
    refuse(error.what());
  }
  address_ = address_text(acceptor_->endpoint());
  site.loopback = acceptor_->endpoint().address().is_loopback();
}

Listener::~Listener() { close(); }

void Listener::start() {
  acceptor_->home().post([acceptor = acceptor_] { acceptor->accept(); });
}

void Listener::close() {
  const auto closed = std::make_shared<std::promise<void>>();
  acceptor_->home().post([acceptor = acceptor_, closed] {
    acceptor->close();
    closed->set_value();
  });
  closed->get_future().wait();
}

}  // namespace byname::detail
