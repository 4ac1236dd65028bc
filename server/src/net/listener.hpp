#pragma once

#include "net/loop.hpp"

namespace byname::detail {

/// A listening socket that deals its connections out to loops in turn. It runs on the first loop,
/// which must outlive it.
class Listener {
 public:
  /// Binds `host:port`, or throws `std::runtime_error` with the reason. `flag` names the option.
  Listener(std::string_view flag, const std::string& address, Site& site, std::vector<Loop*> loops);
  ~Listener();

  const std::string& address() const { return address_; }
  void start();
  /// Takes the connections that are already waiting, stops listening, and returns when it has.
  void close();

 private:
  class Acceptor;

  std::string address_;
  std::shared_ptr<Acceptor> acceptor_;
};

}  // namespace byname::detail
