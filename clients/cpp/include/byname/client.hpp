#pragma once

// Calls a byname server's methods by name: link byname::client.

#include <byname/client/function.hpp>
#include <byname/client/future.hpp>
#include <byname/client/json.hpp>
#include <byname/client/options.hpp>
#include <byname/client/stream.hpp>
#include <byname/schema/dispatcher.hpp>

namespace grpc {
class Channel;
}

namespace byname {

/// One connection to a server, made on first use and again whenever it is lost. Copies share it,
/// and threads may share them. Calls still in flight are cancelled when the last copy, function
/// and future are gone.
///
/// Arguments go by position, then by name as `arg("count") = 3`. Failures are thrown as `Error`.
/// A call is sent again only when it is certain that it never started.
class Client {
 public:
  /// `address` is `host:port`, `unix:PATH` or `shm:PATH`. Throws `Error` for unusable options.
  explicit Client(std::string_view address, const ClientOptions& options = {})
      : endpoint_(address, options) {}
  /// Calls through grpc++: link byname::grpc_channel. TLS is the channel's to set, as are its own
  /// pings and its limit on a reply, which should match `options`.
  explicit Client(std::shared_ptr<grpc::Channel> channel, const ClientOptions& options = {});

  /// A client on the same connection. Its calls take the timeout and the deadline that `options`
  /// sets, and its metadata after this client's.
  Client with(CallOptions options) const { return Client(endpoint_.with(std::move(options))); }

  /// Waits for the result. With no `R`, the result is dropped.
  template <class R = void, class... Args>
  R call(std::string_view name, const Args&... args) const {
    return endpoint_.start<R>({name}, {detail::remote::Argument::of(args)...}, true).get();
  }

  /// Encodes the arguments and returns; only the first use of a name waits, to resolve it. Calls
  /// in flight together travel in batches, in the order made. Failures come through the future.
  template <class R = void, class... Args>
  Future<R> call_async(std::string_view name, const Args&... args) const {
    return endpoint_.start<R>({name}, {detail::remote::Argument::of(args)...}, false);
  }

  /// Checks `Signature`, such as `double(double, int)`, against the method as it is now.
  template <class Signature>
  Function<Signature> resolve(std::string_view name) const {
    return {endpoint_, name};
  }

  /// Calls a method that streams its replies.
  template <class Item, class... Args>
  ReplyStream<Item> stream(std::string_view name, const Args&... args) const {
    return ReplyStream<Item>(endpoint_.stream(name, detail::remote::Form::reads_stream,
                                              {detail::remote::Argument::of(args)...},
                                              type_of<Item>()));
  }

  /// Calls a method that reads a stream of `In`, and gives one `Out` or a stream of them.
  template <class In, class Out = void>
  Duplex<In, Out> open(std::string_view name) const {
    return Duplex<In, Out>(endpoint_.stream(name, detail::remote::Form::writes_stream,
                                            {detail::remote::Argument(type_of<In>())},
                                            type_of<Out>()));
  }

  /// The services and methods that this caller may use.
  std::vector<v1::ServiceInfo> list(const v1::ListRequest& request = {}) const;
  /// One method's signature, types and documentation.
  v1::ResolveReply describe(const v1::ResolveRequest& request) const;

 private:
  explicit Client(detail::remote::Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  detail::remote::Endpoint endpoint_;
};

}  // namespace byname
