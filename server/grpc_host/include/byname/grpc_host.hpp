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
  /// What a request shows of its sender. The views last until the authenticator returns.
  struct Credentials {
    /// Such as `127.0.0.1:40312`.
    std::string_view peer;
    /// The common name in a client certificate that the server verified.
    std::optional<std::string_view> certificate_name;
    /// The `authorization` metadata, such as "Bearer abc"; empty if there is none.
    std::string_view authorization;
    std::vector<std::pair<std::string_view, std::string_view>> metadata;
  };
  /// Returns the caller, or nothing for an anonymous one, or throws `Error` to refuse the request.
  /// It must be thread-safe, and must not block.
  using Authenticator = std::function<std::optional<Caller>(const Credentials&)>;

  /// With no authenticator everyone is anonymous; so this throws `std::invalid_argument` if
  /// `options` name tokens or a client CA and there is none. Options about sockets are not read.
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

  /// In Prometheus's text format.
  std::string metrics_text() const;

 private:
  class Service;
  std::unique_ptr<Service> service_;
};

}  // namespace byname
