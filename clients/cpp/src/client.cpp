#include <byname/client.hpp>

#include "client_session.hpp"
#include "http2_channel.hpp"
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
    if (!options.stop.stop_possible()) options.stop = options_->stop;
    options.metadata.insert(options.metadata.begin(), options_->metadata.begin(),
                            options_->metadata.end());
  }
  return {session_, std::make_shared<const CallOptions>(std::move(options)), object_};
}

Endpoint Endpoint::with_context(Context& context) const {
  std::optional<Deadline> deadline = context.deadline();
  if (deadline && options_ && options_->deadline) deadline = std::min(deadline, options_->deadline);
  return with({.deadline = deadline, .stop = context.stop_token()});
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
