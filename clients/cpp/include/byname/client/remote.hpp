#pragma once

#include <byname/client/calls_by_name.hpp>

namespace byname {

/// An object that a method returned, and that stays in the server. Copies share it, and threads
/// may share them. It is released once the last copy has gone, and with it every function, call
/// and `Remote` that came from one. It keeps its client's connection open.
///
/// Its calls take the timeout and the metadata of the call that made it.
class Remote : public detail::remote::CallsByName {
 public:
  /// A null one, as a method that returns a null pointer gives.
  Remote() = default;

  explicit operator bool() const;
  /// Makes this copy null.
  void reset() { endpoint_ = {}; }

  /// The same object, with options as `Client::with` takes them.
  Remote with(CallOptions options) const { return Remote(endpoint_.with(std::move(options))); }
  Remote with(std::derived_from<Context> auto& context) const {
    return Remote(endpoint_.with_context(context));
  }

  /// The service that has its methods, such as "sql.Statement". Empty if this is null, and perhaps
  /// while the call that makes it is in flight.
  std::string_view class_name() const;
  /// What stands for it on the wire. Keep it out of logs, as you would a token.
  std::string_view reference() const;

 private:
  friend class detail::remote::Endpoint;
  friend struct Convert<Remote>;

  explicit Remote(detail::remote::Endpoint endpoint) : CallsByName(std::move(endpoint)) {}
};

/// These work only within a client's call.
template <>
struct Convert<Remote> {
  static std::string to_wire(const Remote& remote);
  static Remote from_wire(const std::string& reference);
};

}  // namespace byname
