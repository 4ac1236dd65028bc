#pragma once

#include <deque>

#include "net/loop.hpp"

namespace byname::detail {

/// A site for each socket of one listener. They share its limit on connections.
struct Sites {
  /// Given to each site.
  bool admin = false;
  Workers* scraper = nullptr;
  const Credentials* tls = nullptr;

  std::deque<Site> all;

  std::size_t connections() const;
  std::size_t surplus() const;
};

/// The listening sockets of one flag, which deal their connections out to loops in turn. They run
/// on the first loop, which must outlive this.
class Listener {
 public:
  struct Bound {
    /// As the flag gave it.
    std::string asked;
    /// The `host:port` really bound; of two families, IPv4's.
    std::string address;
    bool loopback = false;
  };

  /// Binds each `host:port` of a list joined by commas, or throws `std::runtime_error` with the
  /// reason. It fills `sites`, which must outlive the loops.
  Listener(std::string_view flag, const std::string& addresses, Sites& sites,
           const std::vector<Loop*>& loops);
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
