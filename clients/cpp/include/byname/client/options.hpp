#pragma once

#include <byname/reflection/status.hpp>
#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

namespace byname {

/// Keys and values in order. A value is printable ASCII unless its key ends in `-bin`.
using Metadata = std::vector<std::pair<std::string, std::string>>;

/// Runs on the caller's thread as a call or a stream starts, and may add to its metadata. If it
/// throws, the call is not made. What it returns, unless that is empty, runs exactly once with the
/// outcome, on any thread, before the caller sees it; that must neither throw nor make a call.
using ClientInterceptor = std::function<std::function<void(const Status& outcome)>(
    std::string_view method, Metadata& metadata)>;

struct ClientOptions {
  /// Sent with every call as `authorization: Bearer <token>`.
  std::string token = {};
  /// Also turned on by an `https://` address and by any of the four settings below.
  bool tls = false;
  /// A PEM file of the authorities to trust, in place of the system's.
  std::string tls_ca = {};
  /// A PEM file of the client's own certificate chain.
  std::string tls_cert = {};
  /// A PEM file of that certificate's key.
  std::string tls_key = {};
  /// The name that the server's certificate must bear, if not the address's host.
  std::string tls_server_name = {};
  /// How long a call that has not started waits for a server that is away, stopping or overloaded.
  std::chrono::nanoseconds wait_for_server = std::chrono::seconds(5);
  /// A larger reply is RESOURCE_EXHAUSTED.
  int max_reply_bytes = 256 << 20;
  /// A server that has been quiet for this long while calls are open is pinged, and they fail as
  /// UNAVAILABLE after as long again. 0 for never.
  std::chrono::nanoseconds keepalive = std::chrono::seconds(30);
  /// Started in this order, and ended in reverse.
  std::vector<ClientInterceptor> interceptors = {};
};

struct CallOptions {
  using Clock = std::chrono::steady_clock;

  /// Counted from the start of each call. With a deadline too, the earlier holds.
  std::optional<std::chrono::nanoseconds> timeout = {};
  /// A call that has not ended by then is DEADLINE_EXCEEDED.
  std::optional<Clock::time_point> deadline = {};
  /// Sent with each call. A token goes in `ClientOptions` instead.
  Metadata metadata = {};
  /// A call that has not ended when this is stopped is CANCELLED.
  std::stop_token stop = {};
};

}  // namespace byname
