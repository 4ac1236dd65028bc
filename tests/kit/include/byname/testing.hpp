#pragma once

// For a program's own tests: link byname::testing.

#include <byname/byname.hpp>
#include <byname/client.hpp>

namespace byname {

/// Serves a registry with no port, to clients that are whichever caller a test chooses. It is a
/// real `Server` on a private Unix socket, so roles, interceptors, limits, streams and objects all
/// work as they will in production. Thread-safe.
class TestServer {
 public:
  /// It is serving when this returns. Options about addresses and TLS are not read.
  explicit TestServer(Registry& registry, Options options = {});
  TestServer(const TestServer&) = delete;
  TestServer& operator=(const TestServer&) = delete;
  /// Cancels the calls that are still open, and waits for their methods.
  ~TestServer();

  /// A client whose calls are that caller's, without asking `Options::authenticate`.
  Client client_as(Caller caller, ClientOptions options = {});
  /// A client that is anonymous, or is whoever `options.token` shows.
  Client client(const ClientOptions& options = {}) const;

  /// The server itself, for its metrics or to reload it.
  Server& server();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace byname
