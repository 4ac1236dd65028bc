// <byname/opentelemetry.hpp> with the real SDK, whose spans are kept in memory.

#include <gmock/gmock.h>
#include <opentelemetry/exporters/memory/in_memory_span_exporter.h>
#include <opentelemetry/sdk/trace/simple_processor.h>
#include <opentelemetry/sdk/trace/tracer_provider.h>
#include <opentelemetry/trace/propagation/http_trace_context.h>

#include <boost/asio/steady_timer.hpp>
#include <byname/async.hpp>
#include <byname/opentelemetry.hpp>
#include <byname/testing.hpp>

namespace {

namespace otel = opentelemetry;
using boost::asio::awaitable;
using byname::Code;
using otel::sdk::trace::SpanData;
using otel::trace::SpanKind;
using otel::trace::StatusCode;
using testing::UnorderedElementsAre;

auto start_own_span(const std::string& name) {
  return otel::trace::Provider::GetTracerProvider()->GetTracer("test")->StartSpan(name);
}

template <class T = std::string>
T attribute(const SpanData& span, const std::string& key) {
  return otel::nostd::get<T>(span.GetAttributes().at(key));
}

class Tracing : public testing::Test {
 protected:
  Tracing() {
    auto exporter = std::make_unique<otel::exporter::memory::InMemorySpanExporter>(4096);
    exported_ = exporter->GetData();
    otel::trace::Provider::SetTracerProvider(
        std::shared_ptr<otel::trace::TracerProvider>(new otel::sdk::trace::TracerProvider(
            std::make_unique<otel::sdk::trace::SimpleSpanProcessor>(std::move(exporter)))));
    otel::context::propagation::GlobalTextMapPropagator::SetGlobalPropagator(
        std::shared_ptr<otel::context::propagation::TextMapPropagator>(
            new otel::trace::propagation::HttpTraceContext()));

    registry_.expose(
        "t.Shop",
        byname::Functions()
            .def(
                "leaf", [](const std::string& name) { start_own_span(name)->End(); },
                byname::concurrent)
            .def(
                "relay", [this](const std::string& name) { downstream_.call("t.Shop.leaf", name); },
                byname::concurrent)
            .def(
                "relay_later", [this](std::string name) { return relay_later(std::move(name)); },
                byname::concurrent)
            .def("count", [](byname::Writer<int>& out) { out.write(1); })
            .def("fail", [](int code) { return byname::Status(static_cast<Code>(code), "no"); }));
  }

  static byname::Options traced() {
    byname::Options options;
    options.io_threads = options.worker_threads = 3;
    options.interceptors = {byname::trace_served_calls()};
    return options;
  }

  awaitable<void> relay_later(std::string name) const {
    boost::asio::steady_timer timer(co_await boost::asio::this_coro::executor,
                                    std::chrono::milliseconds(2));
    co_await timer.async_wait(boost::asio::use_awaitable);
    downstream_.call("t.Shop.leaf", name);
  }

  const SpanData& find(const std::function<bool(const SpanData&)>& is_wanted) {
    for (auto& span : exported_->GetSpans()) spans_.push_back(std::move(span));
    for (const auto& span : spans_) {
      if (is_wanted(*span)) return *span;
    }
    throw std::runtime_error("no such span has ended");
  }
  const SpanData& find(const std::string& name, SpanKind kind) {
    return find(
        [&](const SpanData& span) { return span.GetName() == name && span.GetSpanKind() == kind; });
  }

  /// The names from the root down to one of the test's own spans, which must all be of one trace.
  std::string path_to(const std::string& name) {
    const SpanData* span = &find(name, SpanKind::kInternal);
    std::string path = name;
    while (span->GetParentSpanId().IsValid()) {
      span = &find([span](const SpanData& other) {
        return other.GetSpanId() == span->GetParentSpanId() &&
               other.GetTraceId() == span->GetTraceId();
      });
      const SpanKind kind = span->GetSpanKind();
      path.insert(0, (kind == SpanKind::kServer   ? "server "
                      : kind == SpanKind::kClient ? "client "
                                                  : "") +
                         std::string(span->GetName()) + " > ");
    }
    return path;
  }

  std::shared_ptr<otel::exporter::memory::InMemorySpanData> exported_;
  std::vector<std::unique_ptr<SpanData>> spans_;
  byname::Registry registry_;
  byname::TestServer server_{registry_, traced()};
  const byname::Client client_ =
      server_.client({.interceptors = {byname::trace_client_calls("[::1]:50051")}});
  const byname::Client downstream_ =
      server_.client({.interceptors = {byname::trace_client_calls()}});
};

TEST_F(Tracing, CallsInFlightTogetherKeepTheirOwnTracesAcrossThreadsAndADownstreamCall) {
  const auto method_of = [](int i) { return std::string(i % 2 == 0 ? "relay" : "relay_later"); };
  std::vector<byname::Future<void>> calls;
  for (int i = 0; i < 40; ++i) {
    const auto root = start_own_span("root" + std::to_string(i));
    const otel::trace::Scope active(root);
    calls.push_back(client_.call_async("t.Shop." + method_of(i), "own" + std::to_string(i)));
    root->End();
  }
  for (auto& call : calls) call.get();
  for (int i = 0; i < 40; ++i) {
    EXPECT_EQ(path_to("own" + std::to_string(i)),
              "root" + std::to_string(i) + " > client t.Shop/" + method_of(i) +
                  " > server t.Shop/" + method_of(i) +
                  " > client t.Shop/leaf > server t.Shop/leaf > own" + std::to_string(i));
  }
}

TEST_F(Tracing, ACallWithNoTraceOrABadOneStartsItsOwn) {
  client_.call("t.Shop.leaf", "first");
  server_.client().call("t.Shop.leaf", "none");
  server_.client().with({.metadata = {{"traceparent", "00-zz"}}}).call("t.Shop.leaf", "bad");
  EXPECT_EQ(path_to("first"), "client t.Shop/leaf > server t.Shop/leaf > first");
  EXPECT_EQ(path_to("none"), "server t.Shop/leaf > none");
  EXPECT_EQ(path_to("bad"), "server t.Shop/leaf > bad");
}

TEST_F(Tracing, SpansHaveTheConventionsAttributes) {
  for (const int item : client_.stream<int>("t.Shop.count")) EXPECT_EQ(item, 1);
  for (const SpanKind kind : {SpanKind::kClient, SpanKind::kServer}) {
    const SpanData& span = find("t.Shop/count", kind);
    EXPECT_EQ(attribute(span, "rpc.system.name"), "grpc");
    EXPECT_EQ(attribute(span, "rpc.method"), "t.Shop/count");
    EXPECT_EQ(attribute(span, "rpc.response.status_code"), "OK");
    EXPECT_EQ(span.GetStatus(), StatusCode::kUnset);
  }
  const SpanData& span = find("t.Shop/count", SpanKind::kClient);
  EXPECT_EQ(attribute(span, "server.address"), "::1");
  EXPECT_EQ(attribute<std::int64_t>(span, "server.port"), 50051);
}

TEST_F(Tracing, EveryFailureIsTheClientsErrorButOnlySomeAreTheServers) {
  for (const Code code : {Code::not_found, Code::internal}) {
    EXPECT_THROW(client_.call("t.Shop.fail", static_cast<int>(code)), byname::Error);
  }
  find("t.Shop/fail", SpanKind::kClient);
  std::vector<std::pair<SpanKind, std::string>> errors;
  for (const auto& span : spans_) {
    if (span->GetStatus() != StatusCode::kError) continue;
    errors.emplace_back(span->GetSpanKind(), attribute(*span, "error.type"));
  }
  EXPECT_THAT(errors, UnorderedElementsAre(std::pair(SpanKind::kClient, "NOT_FOUND"),
                                           std::pair(SpanKind::kClient, "INTERNAL"),
                                           std::pair(SpanKind::kServer, "INTERNAL")));
}

TEST_F(Tracing, TheManualsExampleTracesBothEndsOfACall) {
  const std::string address = server_.server().address();
  byname::Options options;
#include <manual/tracing/interceptors.inc>
  const auto relay = [&stock] { stock.call("t.Shop.leaf", "own"); };
  byname::Registry registry;
  registry.expose("t.Front", byname::Functions().def("relay", relay));
  byname::TestServer(registry, options).client().call("t.Front.relay");
  EXPECT_EQ(path_to("own"), "server t.Front/relay > client t.Shop/leaf > server t.Shop/leaf > own");
}

}  // namespace
