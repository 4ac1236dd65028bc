#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <byname/execution/log.hpp>
#include <byname/net/listener.hpp>
#include <byname/reflection/names.hpp>
#include <future>

#include "address.hpp"
#include "listen_address.hpp"
#include "socket_file.hpp"

namespace byname::detail {
namespace {

using boost::asio::ip::tcp;

constexpr std::chrono::milliseconds accept_retry(10);

std::string_view port_of(std::string_view address) {
  return address.substr(address.rfind(':') + 1);
}

/// gRPC's clients take both `unix:/a/path` and `unix:///a/path`.
std::string_view path_of(std::string_view address) {
  address.remove_prefix(unix_prefix.size());
  return address.starts_with("///") ? address.substr(2) : address;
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

}  // namespace

void OccasionalWarning::give(std::string_view message) {
  if (Clock::now() < next_) return;
  next_ = Clock::now() + std::chrono::minutes(1);
  log(Severity::warning, message);
}

class Listener::Acceptor : public std::enable_shared_from_this<Acceptor> {
 public:
  Acceptor(tcp::acceptor socket, Taker& taker)
      : taker_(taker),
        socket_(std::move(socket)),
        retry_(socket_.get_executor()),
        on_loopback_(socket_.local_endpoint().address().is_loopback()) {}

  /// On a Unix socket. Asio only waits on the descriptor, so its protocol is of no account.
  Acceptor(boost::asio::io_context& context, std::string_view path, Taker& taker)
      : taker_(taker),
        socket_(context, tcp::v4(),
                ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)),
        retry_(context),
        on_loopback_(true),
        file_(std::in_place, socket_.native_handle(), std::string(path)) {}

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
    file_.reset();
    take_waiting();
    socket_.close();
    retry_.cancel();
  }

 private:
  /// False if the system is short of something, such as descriptors: try again later.
  bool take_waiting() {
    for (int taken = 0; taken < SOMAXCONN; ++taken) {
      if (!taker_.can_take()) return false;
      const int socket = ::accept4(socket_.native_handle(), nullptr, nullptr, SOCK_CLOEXEC);
      if (socket >= 0) {
        taker_.take(socket, on_loopback_);
      } else if (const int error = errno; error == EAGAIN) {
        return true;
      } else if (error != ECONNABORTED && error != EINTR) {
        warning_.give("cannot accept connections for now: " +
                      std::generic_category().message(error));
        return false;
      }
    }
    return true;
  }

  Taker& taker_;
  tcp::acceptor socket_;
  boost::asio::steady_timer retry_;
  const bool on_loopback_;
  std::optional<SocketFile> file_;
  OccasionalWarning warning_;
};

Listener::Listener(std::string_view flag, const std::string& addresses, Loop& home, Taker& taker)
    : home_(home) {
  const std::vector<std::string> list = distinct_addresses(addresses);
  for (const std::string& asked : list) {
    const bool port_is_shared =
        port_of(asked) != "0" && std::ranges::count(list, port_of(asked), &port_of) > 1;
    try {
      if (asked.starts_with(unix_prefix)) {
        acceptors_.push_back(std::make_shared<Acceptor>(home_.context(), path_of(asked), taker));
        bound_.push_back({asked, asked, true});
        continue;
      }
      std::vector<tcp::acceptor> sockets = listen_on(home_.context(), asked, port_is_shared);
      const tcp::endpoint first = sockets.front().local_endpoint();
      bound_.push_back({asked, address_text(first), first.address().is_loopback()});
      for (tcp::acceptor& socket : sockets) {
        acceptors_.push_back(std::make_shared<Acceptor>(std::move(socket), taker));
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
