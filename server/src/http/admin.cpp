#include "http/admin.hpp"

#include "metrics/metrics.hpp"

namespace byname::detail {

void serve_admin(const Request& request, Responder& responder) {
  const Pipeline& pipeline = request.lane.pipeline();
  const std::string_view path = request.path.substr(0, request.path.find('?'));
  if (request.method != "GET" && request.method != "HEAD") {
    static constexpr std::array<Header, 1> allow{{{"allow", "GET, HEAD"}}};
    responder.respond(405, allow, {});
  } else if (path == "/metrics") {
    static constexpr std::array<Header, 1> format{
        {{"content-type", "text/plain; version=0.0.4; charset=utf-8"}}};
    responder.respond(200, format, Buffer(metrics_text(pipeline)));
  } else if (path == "/healthz" || (path == "/readyz" && pipeline.ready())) {
    respond_with_text(responder, 200, "ok");
  } else if (path == "/readyz") {
    respond_with_text(responder, 503, "draining");
  } else {
    respond_with_text(responder, 404, "not found; this port has /metrics, /healthz and /readyz");
  }
}

}  // namespace byname::detail
