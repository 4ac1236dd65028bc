#pragma once

// Spans for calls, by OpenTelemetry's RPC conventions. It needs only opentelemetry-cpp's API: link
// opentelemetry-cpp::api. The program sets the global tracer provider and propagator.

#include <opentelemetry/context/propagation/global_propagator.h>
#include <opentelemetry/context/runtime_context.h>
#include <opentelemetry/trace/context.h>
#include <opentelemetry/trace/provider.h>

#include <byname/reflection/names.hpp>
#include <byname/server/hooks.hpp>
#include <charconv>

namespace byname {
namespace detail::tracing {

namespace otel = ::opentelemetry;
using Text = otel::nostd::string_view;
using Span = otel::nostd::shared_ptr<otel::trace::Span>;
using Entries = std::vector<std::pair<std::string, std::string>>;

inline Text text_of(std::string_view text) { return {text.data(), text.size()}; }

/// Metadata, as a propagator reads and writes it.
class Carrier final : public otel::context::propagation::TextMapCarrier {
 public:
  explicit Carrier(Entries& entries) : entries_(entries) {}

  /// The last value, since a batched call's own metadata comes after its batch's.
  Text Get(Text key) const noexcept override {
    const std::string wanted = lower_case(key);
    for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
      if (entry->first == wanted) return entry->second;
    }
    return "";
  }
  void Set(Text key, Text value) noexcept override {
    const std::string name = lower_case(key);
    std::erase_if(entries_, [&name](const auto& entry) { return entry.first == name; });
    entries_.emplace_back(name, std::string(value.data(), value.size()));
  }

 private:
  static std::string lower_case(Text key) {
    std::string name;
    for (const char c : key) name += lower(c);
    return name;
  }

  Entries& entries_;
};

inline auto propagator() {
  return otel::context::propagation::GlobalTextMapPropagator::GetGlobalPropagator();
}

/// `address` is the other end's: `host:port`, `[host]:port` or a socket's.
inline Span start_span(otel::trace::SpanKind kind, std::string_view method,
                       std::string_view address, const otel::context::Context& parent) {
  std::string name(method);
  if (const auto dot = name.rfind('.'); dot != std::string::npos) name[dot] = '/';
  std::vector<std::pair<Text, otel::common::AttributeValue>> attributes{
      {"rpc.system.name", Text("grpc")}, {"rpc.method", Text(name)}};
  const bool serves = kind == otel::trace::SpanKind::kServer;
  if (const auto scheme = address.find("://"); scheme != std::string_view::npos) {
    address.remove_prefix(scheme + 3);
  }
  const std::size_t colon = address.rfind(':');
  const char* const end = address.data() + address.size();
  if (std::int64_t port = 0; colon != std::string_view::npos && colon + 1 < address.size() &&
                             std::from_chars(address.data() + colon + 1, end, port).ptr == end) {
    attributes.emplace_back(serves ? "network.peer.port" : "server.port", port);
    address = address.starts_with('[') ? address.substr(1, colon - 2) : address.substr(0, colon);
  }
  if (!address.empty()) {
    attributes.emplace_back(serves ? "network.peer.address" : "server.address", text_of(address));
  }
  otel::trace::StartSpanOptions options;
  options.kind = kind;
  options.parent = parent;
  return otel::trace::Provider::GetTracerProvider()->GetTracer("byname")->StartSpan(
      name, attributes, options);
}

inline void end_span(otel::trace::Span& span, const Status& outcome, bool is_error) {
  const Text code = text_of(code_name(outcome.code()));
  span.SetAttribute("rpc.response.status_code", code);
  if (is_error) {
    span.SetAttribute("error.type", code);
    span.SetStatus(otel::trace::StatusCode::kError, text_of(outcome.message()));
  }
  span.End();
}

/// The conventions count the other codes as the caller's doing.
inline bool is_servers_fault(Code code) {
  return code == Code::unknown || code == Code::deadline_exceeded || code == Code::unimplemented ||
         code == Code::internal || code == Code::unavailable || code == Code::data_loss;
}

struct ServerSpan {
  Span span;
};

inline Status start_server_span(Context& call, Value /*arguments*/) {
  const auto sent = call.metadata();
  Entries entries(sent.begin(), sent.end());
  // A root unless the caller sent a parent, whatever is active on this thread.
  otel::context::Context trace(otel::trace::kIsRootSpanKey, true);
  trace = propagator()->Extract(Carrier(entries), trace);
  const Span span = start_span(otel::trace::SpanKind::kServer, call.method(), call.peer(), trace);
  call.local<ServerSpan>().span = span;
  trace = otel::trace::SetSpan(trace, span).SetValue(otel::trace::kIsRootSpanKey, false);
  call.add_thread_scope([trace]() -> std::shared_ptr<void> {
    return std::shared_ptr<otel::context::Token>(
        otel::context::RuntimeContext::Attach(trace).release());
  });
  return {};
}

inline void end_server_span(Context& call, const Status& outcome) {
  if (const Span& span = call.local<ServerSpan>().span) {
    end_span(*span, outcome, is_servers_fault(outcome.code()));
  }
}

}  // namespace detail::tracing

/// For `Options::interceptors`; put it first, so that it sees what the others refuse. Each call has
/// a server span, which is the active span wherever its method runs, also after a `co_await`.
inline Interceptor trace_served_calls() {
  return {&detail::tracing::start_server_span, &detail::tracing::end_server_span};
}

/// For `ClientOptions::interceptors`. Each call has a client span under the calling thread's active
/// span, and passes the trace on. `address` is the server's, as the client was given it.
inline auto trace_client_calls(std::string address = {}) {
  using namespace detail::tracing;
  return [address = std::move(address)](std::string_view method, Entries& metadata) {
    otel::context::Context trace = otel::context::RuntimeContext::GetCurrent();
    const Span span = start_span(otel::trace::SpanKind::kClient, method, address, trace);
    Carrier carrier(metadata);
    propagator()->Inject(carrier, otel::trace::SetSpan(trace, span));
    return [span](const Status& outcome) { end_span(*span, outcome, !outcome.ok()); };
  };
}

}  // namespace byname
