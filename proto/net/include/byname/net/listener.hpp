#pragma once

#include <byname/net/loop.hpp>
#include <vector>

namespace byname::detail {

/// For trouble that peers can cause: it is logged at most once a minute.
class OccasionalWarning {
 public:
  void give(std::string_view message);

 private:
  Clock::time_point next_;
};

/// The listening sockets of one flag. They run on one loop, which must outlive this.
class Listener {
 public:
  class Taker {
   public:
    /// While this is false, connections wait in the kernel.
    virtual bool can_take() const = 0;
    /// Takes over an accepted socket.
    virtual void take(int socket, bool on_loopback) = 0;

   protected:
    ~Taker() = default;
  };

  struct Bound {
    /// As the flag gave it.
    std::string asked;
    /// The `host:port` really bound; of two families, IPv4's. A Unix socket's is as asked.
    std::string address;
    bool loopback = false;
  };

  /// Binds each `host:port` or `unix:path` of a list joined by commas, or throws
  /// `std::runtime_error` with the reason.
  Listener(std::string_view flag, const std::string& addresses, Loop& home, Taker& taker);
  ~Listener();

  const std::vector<Bound>& bound() const { return bound_; }
  void start();
  /// Takes the connections that are already waiting, stops listening, and returns when it has.
  void close();

 private:
  class Acceptor;

  Loop& home_;
  std::vector<Bound> bound_;
  std::vector<std::shared_ptr<Acceptor>> acceptors_;
};

}  // namespace byname::detail
