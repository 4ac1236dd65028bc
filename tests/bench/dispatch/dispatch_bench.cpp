// add(int64, int64), not inlined, called every way in process.

#include <byname/dispatch.hpp>

#include "calculator.hpp"
#include "reflection/allocation_count.hpp"

namespace {

using byname::Value;

const std::string add_name = "demo.Calculator.add";

std::unique_ptr<byname::Registry> make_registry(int other_methods = 0) {
  using byname::arg;
  byname::Class<Calculator> methods;
  methods.def("add", &Calculator::add, arg("a"), arg("b"), byname::concurrent)
      .def("add_in_turn", &Calculator::add, arg("a"), arg("b"));
  for (int n = 0; n < other_methods; ++n) {
    methods.def("add" + std::to_string(n), &Calculator::add, byname::concurrent);
  }
  auto registry = std::make_unique<byname::Registry>();
  registry->expose("demo.Calculator", std::make_shared<Calculator>(), methods);
  return registry;
}

const byname::Registry& registry() {
  static const auto instance = make_registry();
  return *instance;
}

template <class Add>
void measure(benchmark::State& state, const Add& add) {
  add(0, 0);
  if (allocations_of([&] { add(1, 1); }) > 0) state.SkipWithError("it allocated");
  time_adding(state, add);
}

void direct(benchmark::State& state) {
  const Calculator calculator;
  measure(state, [&](std::int64_t a, std::int64_t b) { return calculator.add(a, b); });
}
BENCHMARK(direct);
BENCHMARK(direct)->Threads(2)->UseRealTime();

void typed(benchmark::State& state) {
  const auto add = registry().resolve(add_name).as<std::int64_t(std::int64_t, std::int64_t)>();
  measure(state, [&](std::int64_t a, std::int64_t b) { return add(a, b); });
}
BENCHMARK(typed);

void kept(benchmark::State& state, const char* name) {
  const byname::Handle handle = registry().resolve(name);
  measure(state, [&](std::int64_t a, std::int64_t b) {
    std::int64_t sum = 0;
    handle.call({Value::of(a), Value::of(b)}, Value::of(sum)).check();
    return sum;
  });
}
BENCHMARK_CAPTURE(kept, concurrent, "demo.Calculator.add");
BENCHMARK_CAPTURE(kept, two_threads, "demo.Calculator.add")->Threads(2)->UseRealTime();
BENCHMARK_CAPTURE(kept, in_turn, "demo.Calculator.add_in_turn");

void by_name(benchmark::State& state) {
  const auto registry = make_registry(static_cast<int>(state.range(0)));
  for (int n = 0; n < state.range(0); ++n) {
    registry->call(add_name + std::to_string(n), {Value::of(0L), Value::of(0L)}).check();
  }
  measure(state, [&](std::int64_t a, std::int64_t b) {
    std::int64_t sum = 0;
    registry->call(add_name, {Value::of(a), Value::of(b)}, Value::of(sum)).check();
    return sum;
  });
}
BENCHMARK(by_name)->Arg(0)->Arg(10'000);

}  // namespace
