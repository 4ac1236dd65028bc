#pragma once

#include <byname/client/future.hpp>
#include <byname/client/stream.hpp>
#include <byname/reflection/context.hpp>

namespace byname::detail::remote {

class ByteChannel;

/// A connection, the options of calls made over it, and perhaps the object that they are made on:
/// what `Client`, `Remote` and `Function` share.
class Endpoint {
 public:
  /// A method, given by its name or by a target that was resolved before.
  struct Callee {
    std::string_view name;
    std::shared_ptr<Target> target = nullptr;
  };

  /// That of a null `Remote`.
  Endpoint() = default;
  Endpoint(std::string_view address, const ClientOptions& options);
  Endpoint(std::shared_ptr<ByteChannel> channel, const ClientOptions& options);
  Endpoint(std::shared_ptr<ClientSession> session, std::shared_ptr<const CallOptions> options,
           std::shared_ptr<HeldReference> object)
      : session_(std::move(session)), options_(std::move(options)), object_(std::move(object)) {}

  Endpoint with(CallOptions options) const;
  Endpoint with_context(Context& context) const;

  std::shared_ptr<Target> resolve(std::string_view name, ArgumentList arguments, Type reply) const;
  std::unique_ptr<ItemStream> stream(std::string_view name, Form form, ArgumentList arguments,
                                     Type reply) const;
  std::unique_ptr<AsyncItemStream> stream_async(std::string_view name, Form form,
                                                ArgumentList arguments, Type reply) const;

  template <class R>
  R call(Callee callee, ArgumentList arguments) const {
    const std::shared_ptr<PendingCall> call = std::make_shared<CallReturning<R>>();
    call->blocking = true;
    send(call, std::move(callee), arguments, type_of<R>());
    call->status.check();
    if constexpr (!std::is_void_v<R>) return std::move(*static_cast<R*>(call->result));
  }

  template <class R>
  Future<R> start(Callee callee, ArgumentList arguments) const {
    std::shared_ptr<PendingCall> call = std::make_shared<CallReturning<R>>();
    if constexpr (std::is_same_v<R, Remote>) promise_object(*call);
    send(call, std::move(callee), arguments, type_of<R>());
    if constexpr (std::is_same_v<R, Remote>) call = share_promise(std::move(call));
    return future_of<R>(std::move(call));
  }

  template <class R>
  Future<R> future_of(std::shared_ptr<PendingCall> call) const {
    return Future<R>(std::move(call), session_);
  }

  ClientSession& session() const { return *session_; }
  bool belongs_to(const ClientSession& session) const { return session_.get() == &session; }
  const std::shared_ptr<HeldReference>& object() const { return object_; }
  /// A request with this endpoint's options, whose timeout counts from now.
  EncodedRequest request() const;

 private:
  void apply_options(EncodedRequest& request) const;
  /// Makes the call's result a `Remote` that can be used before the reply.
  void promise_object(PendingCall& call) const;
  /// The same call, for its future. That `Remote` goes with the future, or a call that nobody wants
  /// would keep its own client open.
  static std::shared_ptr<PendingCall> share_promise(std::shared_ptr<PendingCall> call);
  /// Readies a call to be sent, or else finishes it and returns false.
  bool prepare(PendingCall& call, Callee callee, Form form, Arguments given, Type reply) const;
  /// A blocking call has finished when this returns.
  void send(const std::shared_ptr<PendingCall>& call, Callee callee, ArgumentList arguments,
            Type reply) const;

  std::shared_ptr<ClientSession> session_;
  std::shared_ptr<const CallOptions> options_;
  std::shared_ptr<HeldReference> object_;
};

}  // namespace byname::detail::remote
