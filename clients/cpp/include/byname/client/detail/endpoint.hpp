#pragma once

#include <byname/client/future.hpp>
#include <byname/client/stream.hpp>

namespace byname::detail::remote {

class ByteChannel;

/// A connection and the options of calls made over it: what `Client` and `Function` share.
class Endpoint {
 public:
  /// A method, given by its name or by a target that was resolved before.
  struct Callee {
    std::string_view name;
    std::shared_ptr<Target> target = nullptr;
  };

  Endpoint(std::string_view address, const ClientOptions& options);
  Endpoint(std::shared_ptr<ByteChannel> channel, const ClientOptions& options);
  Endpoint with(CallOptions options) const;

  std::shared_ptr<Target> resolve(std::string_view name, Arguments arguments, Type reply) const;
  std::unique_ptr<ItemStream> stream(std::string_view name, Form form, Arguments arguments,
                                     Type reply) const;

  /// `blocking` says that the caller will only wait, so its thread may do the work.
  template <class R>
  Future<R> start(Callee callee, Arguments arguments, bool blocking) const {
    std::shared_ptr<PendingCall> call = std::make_shared<CallReturning<R>>();
    start(call, std::move(callee), arguments, type_of<R>(), blocking);
    return Future<R>(std::move(call), session_);
  }

  ClientSession& session() const { return *session_; }
  /// A request with this endpoint's options, whose timeout counts from now.
  EncodedRequest request() const;

 private:
  void apply_options(EncodedRequest& request) const;
  void start(const std::shared_ptr<PendingCall>& call, Callee callee, Arguments arguments,
             Type reply, bool blocking) const;

  std::shared_ptr<ClientSession> session_;
  std::shared_ptr<const CallOptions> options_;
};

}  // namespace byname::detail::remote
