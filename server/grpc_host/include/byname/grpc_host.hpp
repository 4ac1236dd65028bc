#pragma once

// Serves a registry on a program's own grpc++ server: link byname::grpc_host.

#include <byname/byname.hpp>

namespace grpc {
class Server;
class ServerBuilder;
}  // namespace grpc

namespace byname {

/// A generic service that answers every method which the grpc++ server's generated services do not.
/// It must outlive that server. Thread-safe.
class GrpcHost {
 public:
  using Credentials = byname::Credentials;
  using Authenticator = Authenticate;

  /// Options about sockets are not read. With no `Options::authenticate` everyone is anonymous; so
  /// this throws `std::invalid_argument` if `options` name tokens or a client CA and there is none.
  /// `authenticator` is short for that option together with `allow_anonymous`.
  explicit GrpcHost(Registry& registry, Options options = {}, Authenticator authenticator = {});
  GrpcHost(const GrpcHost&) = delete;
  GrpcHost& operator=(const GrpcHost&) = delete;
  /// Waits for every method that is still running.
  ~GrpcHost();

  /// Becomes the builder's generic service, of which a server has only one.
  void add_to(grpc::ServerBuilder& builder);

  /// Asks the authenticator again about open calls, and ends those whose callers have lost access.
  void reauthenticate();

  /// Drains, and shuts `server` down within `Options::grace`. Returns false if a method has still
  /// not returned. From one of the host's own methods it only begins this, and returns false at
  /// once: call it again before destroying the server.
  bool stop(grpc::Server& server);

  /// For the program's own metrics.
  prometheus::Registry& metrics() const;
  /// Those of the whole process, in Prometheus's text format.
  std::string metrics_text() const;

 private:
  class Service;
  std::unique_ptr<Service> service_;
};

}  // namespace byname
