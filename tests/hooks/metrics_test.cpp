#include <gmock/gmock.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

#include <byname/services/metrics/metrics.hpp>
#include <byname/testing.hpp>
#include <set>
#include <sstream>

namespace {

class ProcessMetrics : public testing::Test {
 protected:
  ProcessMetrics() {
    registry_.expose("t.M", byname::Functions().def("f", [] {}));
  }

  static void count(byname::TestServer& server, const std::string& name, double amount) {
    prometheus::BuildCounter()
        .Name(name)
        .Register(server.server().metrics())
        .Add({})
        .Increment(amount);
  }

  /// Each series' value. Prometheus refuses a scrape that has a series or a type twice.
  static std::map<std::string, std::string> scrape() {
    std::map<std::string, std::string> series;
    std::istringstream lines(byname::detail::metrics_text());
    for (std::string line; std::getline(lines, line);) {
      const std::size_t space = line.rfind(' ');
      EXPECT_TRUE(series.emplace(line.substr(0, space), line.substr(space + 1)).second) << line;
    }
    return series;
  }

  static byname::Options named(std::string name) {
    byname::Options options;
    options.name = std::move(name);
    return options;
  }

  byname::Registry registry_;
};

TEST_F(ProcessMetrics, SeveralServersGiveOneScrapeAndAreToldApart) {
  byname::TestServer first(registry_);
  std::optional<byname::TestServer> second(std::in_place, registry_);
  byname::TestServer third(registry_, named("in\"ner"));
  first.client().call("t.M.f");
  for (int i = 0; i < 2; ++i) second->client().call("t.M.f");
  count(first, "orders_total", 3);
  count(third, "orders_total", 4);

  auto series = scrape();
  EXPECT_EQ(series[R"(byname_calls_total{method="t.M.f",code="OK"})"], "1");
  EXPECT_EQ(series[R"(byname_calls_total{method="t.M.f",code="OK",server="2"})"], "2");
  EXPECT_EQ(series["orders_total"], "3");
  EXPECT_EQ(series[R"(orders_total{server="in\"ner"})"], "4");
  EXPECT_TRUE(series.contains("process_threads"));
  EXPECT_FALSE(series.contains(R"(process_threads{server="2"})"));

  second.reset();
  series = scrape();
  EXPECT_FALSE(series.contains(R"(byname_ready{server="2"})"));
  EXPECT_EQ(series[R"(byname_ready{server="in\"ner"})"], "1");
}

TEST_F(ProcessMetrics, ARegistryThatServersShareAppearsOnce) {
  byname::Options options = named("shop");
  options.metrics = std::make_shared<prometheus::Registry>();
  byname::TestServer first(registry_, options);
  const byname::TestServer second(registry_, options);
  count(first, "orders_total", 3);
  auto series = scrape();
  EXPECT_EQ(series["orders_total"], "3");
  EXPECT_FALSE(series.contains(R"(orders_total{server="shop"})"));
  EXPECT_EQ(series[R"(byname_ready{server="shop2"})"], "1");
}

TEST_F(ProcessMetrics, AMetricWhoseNameIsTakenCannotSpoilTheScrape) {
  byname::TestServer first(registry_);
  byname::TestServer second(registry_);
  count(first, "byname_ready", 7);
  count(first, "orders", 1);
  prometheus::BuildGauge().Name("orders").Register(second.server().metrics()).Add({});
  auto series = scrape();
  EXPECT_EQ(series["byname_ready"], "1");
  EXPECT_NE(series.contains("orders"), series.contains(R"(orders{server="2"})"));
}

}  // namespace
