#include <byname/call/built_in_names.hpp>
#include <byname/call/call.hpp>
#include <byname/call/strand_executor.hpp>
#include <byname/dispatch/registry.hpp>
#include <byname/reflection/names.hpp>

#include "directory.hpp"
#include "exposures.hpp"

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

/// Raises a signal when a call's connection is told to go away.
class DrainAlarm final : public Task {
 public:
  DrainAlarm(CallContext& call, Signal& signal) : call_(call), signal_(signal) {
    call.on_drain = this;
  }
  DrainAlarm(const DrainAlarm&) = delete;
  DrainAlarm& operator=(const DrainAlarm&) = delete;
  ~DrainAlarm() { call_.on_drain = nullptr; }

 private:
  void run() override { signal_.raise(); }

  CallContext& call_;
  Signal& signal_;
};

class Health {
 public:
  Health(Pipeline& pipeline, std::shared_ptr<const Directory> directory)
      : pipeline_(pipeline), directory_(std::move(directory)) {}

  Result<HealthCheckResponse> check(const std::string& service, Context& context) const {
    const ServingStatus status = status_of(service, context.caller());
    if (status != ServingStatus::SERVICE_UNKNOWN) return HealthCheckResponse{status};
    return Status(Code::not_found, "unknown service " + quoted(service));
  }

  /// Ends when a stopping server sends GOAWAY. A client would call again at once if it ended
  /// sooner, and it would hold the server for the grace period if it went on. It runs on the lane.
  boost::asio::awaitable<void> watch(std::string service, Context& context,
                                     Sink<HealthCheckResponse> out) const {
    CallContext& call = CallContext::of(context);
    Signal changed;
    const auto subscription = pipeline_.watch(changed);
    const DrainAlarm alarm(call, changed);
    HealthCheckResponse last;
    const std::function<bool()> has_news = [&] {
      return status_of(service, call.caller()) != last.status ||
             (call.draining && !pipeline_.ready());
    };
    while (true) {
      co_await wait_until(changed, has_news);
      const ServingStatus status = status_of(service, call.caller());
      if (std::exchange(last.status, status) != status) {
        co_await out.write(last);
      } else if (call.draining) {
        co_return;
      }
    }
  }

 private:
  ServingStatus status_of(const std::string& name, const Caller* caller) const {
    if (!name.empty() && !directory_->shows(name, caller)) return ServingStatus::SERVICE_UNKNOWN;
    return pipeline_.ready() ? ServingStatus::SERVING : ServingStatus::NOT_SERVING;
  }

  Pipeline& pipeline_;
  const std::shared_ptr<const Directory> directory_;
};

}  // namespace

void expose_health(Pipeline& pipeline, const std::shared_ptr<const Directory>& directory) {
  const auto service = arg("service").number(1).doc("Empty for the whole server.");
  pipeline.built_ins().expose(std::string(health_service_name),
                              std::make_shared<Health>(pipeline, directory),
                              Class<Health>()
                                  .doc("The standard gRPC health service.")
                                  .def("Check", &Health::check, service, concurrent, nonblocking)
                                  .def("Watch", &Health::watch, service, concurrent, nonblocking));
}

}  // namespace detail
}  // namespace byname
