// Whole calls on one lane, with no socket, so that a few nanoseconds show. suite.py gives the
// credentials in the environment.

#include <benchmark/benchmark.h>

#include <byname/byname.hpp>
#include <byname/call/call.hpp>
#include <future>

#include "credential_files.hpp"
#include "examples/hooks/jwt_callers.hpp"

namespace {

using namespace byname::detail;

constexpr int calls_a_round = 10'000;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : throw std::runtime_error(std::string(name) + " is not set");
}

class Transport final : private CallObserver {
 public:
  /// On the lane. Returns how many of the calls succeeded.
  int run_round(Lane& lane, const std::string& authorization) {
    const auto peer = std::make_shared<const Peer>("127.0.0.1:40312", std::nullopt,
                                                   std::make_shared<Share>(lane.ledger()));
    for (int i = 0; i < calls_a_round; ++i) {
      CallSpec spec;
      spec.name = "bench.Hooks.add";
      spec.origin = Origin::make(peer);
      if (!authorization.empty()) spec.origin->metadata.add("authorization", authorization);
      const auto call = Call::open(lane, std::move(spec), *this);
      if (call.ok()) (*call)->run("\x08\x02\x10\x03");
    }
    return succeeded_;
  }

 private:
  void on_finish(Outcome& outcome) override { succeeded_ += outcome.status.ok() ? 1 : 0; }

  int succeeded_ = 0;
};

void measure(benchmark::State& state, const byname::Options& options, const std::string& token) {
  byname::Registry registry;
  registry.expose("bench.Hooks",
                  byname::Functions().def(
                      "add", [](int a, int b) { return a + b; }, byname::arg("a").number(1),
                      byname::arg("b").number(2), byname::concurrent, byname::nonblocking));
  Pipeline pipeline(catalog_of(registry), options,
                    token.empty() ? nullptr : std::make_shared<CredentialFiles>(options));
  const auto lanes = start_lanes(pipeline, 1);
  const std::string authorization = token.empty() ? "" : "Bearer " + token;
  const auto round = [&] {
    std::promise<int> succeeded;
    lanes[0]->loop().post(
        [&] { succeeded.set_value(Transport().run_round(*lanes[0], authorization)); });
    if (succeeded.get_future().get() != calls_a_round) state.SkipWithError("calls failed");
  };
  round();
  while (state.KeepRunningBatch(calls_a_round)) round();
}

void no_hook(benchmark::State& state) { measure(state, {}, ""); }

void empty_interceptor(benchmark::State& state) {
  byname::Options options;
  options.interceptors = {{[](byname::Context&, byname::Value) { return byname::Status(); },
                           [](byname::Context&, const byname::Status&) {}}};
  measure(state, options, "");
}

void file_token(benchmark::State& state) {
  byname::Options options;
  options.tokens = setting("BENCH_TOKEN_FILE");
  measure(state, options, setting("BENCH_TOKEN"));
}

void known_jwt(benchmark::State& state) {
  byname::Options options;
  options.authenticate =
      examples::jwt_callers(setting("BENCH_PUBLIC_KEY"), setting("BENCH_ISSUER"), "notes");
  measure(state, options, setting("BENCH_JWT"));
}

BENCHMARK(no_hook)->UseRealTime();
BENCHMARK(empty_interceptor)->UseRealTime();
BENCHMARK(file_token)->UseRealTime();
BENCHMARK(known_jwt)->UseRealTime();

}  // namespace
