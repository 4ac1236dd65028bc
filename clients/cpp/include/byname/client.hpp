#pragma once

// Calls a byname server's methods by name: link byname::client.

#include <byname/client/json.hpp>
#include <byname/client/options.hpp>
#include <byname/client/remote.hpp>
#include <byname/schema/dispatcher.hpp>

namespace grpc {
class Channel;
}

namespace byname {

/// One connection to a server, made on first use and again whenever it is lost. Copies share it,
/// and threads may share them. Calls still in flight are cancelled when the last copy, function,
/// future and `Remote` are gone.
///
/// `call`, `resolve`, `stream` and the rest are in <byname/client/calls_by_name.hpp>.
class Client : public detail::remote::CallsByName {
 public:
  /// `address` is `host:port`, `unix:PATH` or `shm:PATH`. Throws `Error` for unusable options.
  explicit Client(std::string_view address, const ClientOptions& options = {})
      : CallsByName(detail::remote::Endpoint(address, options)) {}
  /// Calls through grpc++: link byname::grpc_channel. TLS is the channel's to set, as are its own
  /// pings and its limit on a reply, which should match `options`.
  explicit Client(std::shared_ptr<grpc::Channel> channel, const ClientOptions& options = {});

  /// A client on the same connection. Its calls take the timeout, the deadline and the stop token
  /// that `options` sets, and its metadata after this client's.
  Client with(CallOptions options) const { return Client(endpoint_.with(std::move(options))); }
  /// For use inside a method: its calls end at the method's deadline, or when that is cancelled.
  Client with(std::derived_from<Context> auto& context) const {
    return Client(endpoint_.with_context(context));
  }

  /// The services and methods that this caller may use.
  std::vector<v1::ServiceInfo> list(const v1::ListRequest& request = {}) const;
  /// One method's signature, types and documentation.
  v1::ResolveReply describe(const v1::ResolveRequest& request) const;

 private:
  explicit Client(detail::remote::Endpoint endpoint) : CallsByName(std::move(endpoint)) {}
};

}  // namespace byname
