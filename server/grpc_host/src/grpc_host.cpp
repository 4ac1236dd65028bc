#include <grpc/grpc_security_constants.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <boost/algorithm/string/replace.hpp>
#include <byname/call/hook_authenticator.hpp>
#include <byname/call/log_format.hpp>
#include <byname/call/shutdown.hpp>
#include <byname/grpc_host.hpp>
#include <byname/services/built_ins.hpp>
#include <byname/services/metrics/metrics.hpp>

#include "hosted_call.hpp"

namespace byname {
namespace {

std::string_view as_view(const grpc::string_ref& text) { return {text.data(), text.size()}; }

/// grpc++ gives a URI, such as "ipv4:127.0.0.1:80" or "ipv6:%5B::1%5D:80".
std::string address_from_uri(std::string uri) {
  if (uri.starts_with("ipv6:")) {
    boost::replace_first(uri, "%5B", "[");
    boost::replace_first(uri, "%5D", "]");
  }
  if (uri.starts_with("ipv")) uri.erase(0, uri.find(':') + 1);
  return uri;
}

std::optional<std::string> certificate_name(const grpc::ServerContextBase& context) {
  const auto security = context.auth_context();
  if (!security || !security->IsPeerAuthenticated()) return std::nullopt;
  const auto names = security->FindPropertyValues(GRPC_X509_CN_PROPERTY_NAME);
  if (names.empty()) return std::nullopt;
  return std::string(as_view(names.front()));
}

}  // namespace

class GrpcHost::Service final : public grpc::CallbackGenericService {
 public:
  Service(Registry& registry, Options options)
      : authenticator(options.authenticate ? std::make_shared<detail::HookAuthenticator>(
                                                 options.authenticate, options.allow_anonymous)
                                           : nullptr),
        pipeline(detail::catalog_of(registry), std::move(options), authenticator) {
    detail::configure_logs(pipeline.options());
    detail::expose_built_ins(pipeline);
    for (std::size_t i = 0; i < pipeline.options().io_threads; ++i) {
      lanes_.push_back(std::make_unique<detail::HostLane>(pipeline));
    }
  }

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    auto origin = detail::Origin::make(std::make_shared<const detail::Peer>(
        address_from_uri(context->peer()),
        authenticator ? certificate_name(*context) : std::nullopt, nullptr));
    for (const auto& [key, value] : context->client_metadata()) {
      const bool binary = detail::is_binary_key(as_view(key));
      origin->metadata.add(as_view(key),
                           binary ? as_view(value) : detail::without_blanks(as_view(value)));
    }
    const std::size_t lane = std::hash<std::string>()(origin->peer->address) % lanes_.size();
    return detail::host_call(*lanes_[lane], *context, std::move(origin));
  }

  void reauthenticate() {
    if (authenticator) authenticator->forget_answers();
    for (const auto& host : lanes_) host->lane.check_credentials();
  }

  bool stop(grpc::Server& server) {
    return shutdown_.run([this, &server](detail::Clock::time_point end) {
      for (const auto& host : lanes_) host->lane.drain();
      server.Shutdown(std::chrono::system_clock::now() + (end - detail::Clock::now()));
      // A method whose caller has left is no call of grpc++'s, but has the same grace.
      shutdown_.quiet_by(std::max(end, detail::Clock::now() + detail::Shutdown::unwinding_time));
    });
  }

  const std::shared_ptr<detail::HookAuthenticator> authenticator;
  detail::Pipeline pipeline;

 private:
  detail::MetricsSource metrics_source_{pipeline};
  std::vector<std::unique_ptr<detail::HostLane>> lanes_;
  detail::Shutdown shutdown_{pipeline};
};

GrpcHost::GrpcHost(Registry& registry, Options options, Authenticator authenticator) {
  if (authenticator && options.authenticate) {
    throw std::invalid_argument(
        "give a GrpcHost an authenticator or Options::authenticate, not both");
  }
  if (authenticator) {
    options.authenticate = std::move(authenticator);
    options.allow_anonymous = true;
  }
  if (!options.authenticate && !(options.tokens.empty() && options.tls_client_ca.empty())) {
    throw std::invalid_argument(
        "a GrpcHost does not read --tokens or --tls-client-ca: give it an authenticator");
  }
  detail::ensure_metrics_registry(options);
  service_ = std::make_unique<Service>(registry, std::move(options));
}

GrpcHost::~GrpcHost() = default;

void GrpcHost::add_to(grpc::ServerBuilder& builder) {
  builder.RegisterCallbackGenericService(service_.get());
  // By default grpc++ drops a client that pings a quiet call, as byname's do.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  const auto keepalive =
      std::min<std::int64_t>(service_->pipeline.options().keepalive.count(), INT32_MAX);
  if (keepalive == 0) return;
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, static_cast<int>(keepalive));
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, static_cast<int>(keepalive));
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
}

void GrpcHost::reauthenticate() { service_->reauthenticate(); }

bool GrpcHost::stop(grpc::Server& server) { return service_->stop(server); }

prometheus::Registry& GrpcHost::metrics() const { return *service_->pipeline.options().metrics; }

std::string GrpcHost::metrics_text() const { return detail::metrics_text(); }

}  // namespace byname
