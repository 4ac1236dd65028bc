#include <byname/client.hpp>

#include "client_session.hpp"
#include "http2_channel.hpp"
#include "item_stream.hpp"
#include "settings.hpp"

namespace byname {
namespace detail::remote {

Endpoint::Endpoint(std::string_view address, const ClientOptions& options)
    : Endpoint(make_http2_channel(address, options), options) {}

Endpoint::Endpoint(std::shared_ptr<ByteChannel> channel, const ClientOptions& options)
    : session_(std::make_shared<ClientSession>(std::move(channel), options)) {}

Endpoint Endpoint::with(CallOptions options) const {
  normalize_metadata(options.metadata);
  if (options_) {
    if (!options.timeout) options.timeout = options_->timeout;
    if (!options.deadline) options.deadline = options_->deadline;
    options.metadata.insert(options.metadata.begin(), options_->metadata.begin(),
                            options_->metadata.end());
  }
  Endpoint copy = *this;
  copy.options_ = std::make_shared<const CallOptions>(std::move(options));
  return copy;
}

void Endpoint::apply_options(EncodedRequest& request) const {
  if (!options_) return;
  request.options = options_;
  request.deadline = options_->deadline.value_or(no_deadline);
  if (!options_->timeout) return;
  const Deadline now = Deadline::clock::now();
  if (request.deadline > now && *options_->timeout < request.deadline - now) {
    request.deadline = now + *options_->timeout;
  }
}

std::shared_ptr<Target> Endpoint::resolve(std::string_view name, Arguments arguments,
                                          Type reply) const {
  return session_->resolve(name, Usage(Form::unary, arguments, reply), request());
}

void Endpoint::start(const std::shared_ptr<PendingCall>& call, Callee callee, Arguments arguments,
                     Type reply, bool blocking) const {
  apply_options(*call);
  try {
    call->target = callee.target
                       ? std::move(callee.target)
                       : session_->find(callee.name, Form::unary, arguments, reply, *call);
    call->binding = call->target->binding();
    call->bytes = call->binding->encode(arguments);
  } catch (const Error& error) {
    return PendingCall::finish(call, {error.code(), error.what()});
  }
  session_->send(call, blocking);
}

std::unique_ptr<ItemStream> Endpoint::stream(std::string_view name, Form form, Arguments arguments,
                                             Type reply) const {
  EncodedRequest call = request();
  // A stream that the caller writes cannot be sent again, so it starts from a fresh id.
  call.target = form == Form::writes_stream
                    ? session_->resolve(name, Usage(form, arguments, reply), call)
                    : session_->find(name, form, arguments, reply, call);
  call.binding = call.target->binding();
  if (form != Form::writes_stream) call.bytes = call.binding->encode(arguments);
  session_->answer_pings();
  return open_item_stream(session_, std::move(call));
}

EncodedRequest Endpoint::request() const {
  EncodedRequest request;
  apply_options(request);
  return request;
}

}  // namespace detail::remote

std::vector<v1::ServiceInfo> Client::list(const v1::ListRequest& request) const {
  return endpoint_.session().connection().list(request, endpoint_.request()).services;
}

v1::ResolveReply Client::describe(const v1::ResolveRequest& request) const {
  return endpoint_.session().connection().resolve(request, endpoint_.request());
}

}  // namespace byname
