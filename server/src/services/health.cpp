#include <byname/dispatch/registry.hpp>
#include <byname/reflection/names.hpp>

#include "pipeline/pipeline.hpp"
#include "pipeline/strand_executor.hpp"
#include "services/built_ins.hpp"

namespace byname {
namespace {

enum class ServingStatus { UNKNOWN, SERVING, NOT_SERVING, SERVICE_UNKNOWN };
BOOST_DESCRIBE_ENUM(ServingStatus, UNKNOWN, SERVING, NOT_SERVING, SERVICE_UNKNOWN)

struct HealthCheckResponse {
  ServingStatus status = ServingStatus::UNKNOWN;
};

}  // namespace

template <>
struct Describe<HealthCheckResponse> {
  static void describe(Struct<HealthCheckResponse>& message) {
    message.name("grpc.health.v1.HealthCheckResponse");
    message.field("status", &HealthCheckResponse::status).number(1);
  }
};

namespace detail {
namespace {

class Health {
 public:
  explicit Health(Pipeline& pipeline) : pipeline_(pipeline) {}

  Result<HealthCheckResponse> check(const std::string& service, Context& context) const {
    const ServingStatus status = status_of(service, context.caller());
    if (status != ServingStatus::SERVICE_UNKNOWN) return HealthCheckResponse{status};
    return Status(Code::not_found, "unknown service " + quoted(service));
  }

  /// Ends once the server drains, so that it does not hold the server for the grace period.
  boost::asio::awaitable<void> watch(std::string service, Context& context,
                                     Sink<HealthCheckResponse> out) const {
    Signal changed;
    const auto subscription = pipeline_.watch(changed);
    HealthCheckResponse last;
    const std::function<bool()> has_news = [&] {
      return status_of(service, context.caller()) != last.status || !pipeline_.ready();
    };
    for (bool ready = true; ready;) {
      co_await wait_until(changed, has_news);
      ready = pipeline_.ready();
      last.status = status_of(service, context.caller());
      co_await out.write(last);
    }
  }

 private:
  ServingStatus status_of(const std::string& name, const Caller* caller) const {
    if (!name.empty() && !pipeline_.shows(name, caller)) return ServingStatus::SERVICE_UNKNOWN;
    return pipeline_.ready() ? ServingStatus::SERVING : ServingStatus::NOT_SERVING;
  }

  Pipeline& pipeline_;
};

}  // namespace

void expose_health(Registry& registry, Pipeline& pipeline) {
  const auto service = arg("service").number(1).doc("Empty for the whole server.");
  registry.expose(std::string(health_service_name), std::make_shared<Health>(pipeline),
                  Class<Health>()
                      .doc("The standard gRPC health service.")
                      .def("Check", &Health::check, service, concurrent, nonblocking)
                      .def("Watch", &Health::watch, service, concurrent, nonblocking));
}

}  // namespace detail
}  // namespace byname
