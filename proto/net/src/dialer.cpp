#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/un.h>

#include <array>
#include <byname/net/ascii.hpp>
#include <byname/net/dialer.hpp>
#include <cstring>
#include <future>
#include <thread>

namespace byname::detail {
namespace {

/// How long an address has to itself, before the next is tried beside it.
constexpr std::chrono::milliseconds head_start(250);

std::string error_text(int number) { return std::generic_category().message(number); }

}  // namespace

Dialer::Dialer(const Destination& destination, Clock::time_point limit, const Doorbell& stop)
    : limit_(limit), stop_(stop) {
  if (!destination.path.empty()) {
    sockaddr_un file{AF_UNIX, {}};
    destination.path.copy(file.sun_path, sizeof file.sun_path - 1);
    std::memcpy(&addresses_.emplace_back(Address{{}, sizeof file}).bytes, &file, sizeof file);
  } else if (same_ignoring_case(destination.host, "localhost")) {
    // The server takes it for both, whatever /etc/hosts says.
    resolve("127.0.0.1", destination.port);
    resolve("::1", destination.port);
  } else {
    resolve(destination.host, destination.port);
  }
}

Result<std::vector<Dialer::Address>> Dialer::look_up(const std::string& host, std::uint16_t port,
                                                     int flags) {
  addrinfo hints{};
  hints.ai_flags = flags | AI_NUMERICSERV;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first)) {
    return Status(Code::unavailable,
                  std::string("the name does not resolve: ") + gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
  std::vector<Address> found;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    std::memcpy(&found.emplace_back(Address{{}, entry->ai_addrlen}).bytes, entry->ai_addr,
                entry->ai_addrlen);
  }
  return found;
}

void Dialer::resolve(const std::string& host, std::uint16_t port) {
  Result<std::vector<Address>> found = look_up(host, port, AI_NUMERICHOST);
  if (!found.ok()) {
    // A lookup cannot be interrupted, so it gets a thread that nobody has to wait for.
    std::packaged_task lookup([host, port] { return look_up(host, port, 0); });
    auto answer = lookup.get_future();
    const auto done = std::make_shared<Doorbell>();
    std::thread([lookup = std::move(lookup), done]() mutable {
      lookup();
      done->ring();
    }).detach();
    std::array interests{done->interest(), stop_.interest()};
    while (!await_events(interests, limit_) && Clock::now() < limit_) {
    }
    found = interests[0].revents != 0
                ? answer.get()
                : Status(Code::unavailable, "the name did not resolve in time");
  }
  if (found.ok()) {
    addresses_.insert(addresses_.end(), found->begin(), found->end());
  } else {
    failure_ = found.status().message();
  }
}

void Dialer::start_attempt(const Address& address) {
  FileDescriptor socket(
      ::socket(address.bytes.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (socket && (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address.bytes),
                           address.size) == 0 ||
                 errno == EINPROGRESS)) {
    const int on = 1;
    setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    attempts_.push_back(std::move(socket));
  } else if (failure_.empty()) {
    // That this machine lacks an address's family says less than any other failure.
    failure_ = error_text(errno);
  }
}

FileDescriptor Dialer::next() {
  while (tried_ < addresses_.size() || !attempts_.empty()) {
    const std::size_t under_way = attempts_.size();
    while (tried_ < addresses_.size() && attempts_.size() == under_way) {
      start_attempt(addresses_[tried_++]);
    }
    if (attempts_.empty()) break;
    std::vector<pollfd> interests;
    for (const FileDescriptor& attempt : attempts_)
      interests.push_back({attempt.get(), POLLOUT, 0});
    interests.push_back(stop_.interest());
    await_events(interests, std::min(limit_, Clock::now() + head_start));
    if (interests.back().revents != 0 || Clock::now() >= limit_) {
      failure_ = error_text(ETIMEDOUT);
      break;
    }
    const auto ready = std::ranges::find_if(interests, &pollfd::revents);
    if (ready == interests.end()) continue;
    const auto place = attempts_.begin() + (ready - interests.begin());
    FileDescriptor socket = std::move(*place);
    attempts_.erase(place);
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    if (error == 0) return socket;
    failure_ = error_text(error);
  }
  return FileDescriptor();
}

}  // namespace byname::detail
