// add(int64, int64), not inlined, called every way in process; and what it costs to expose an
// object.

#include <byname/dispatch.hpp>
#include <future>
#include <latch>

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

byname::Class<Calculator> class_with(std::int64_t method_count) {
  byname::Class<Calculator> methods;
  for (int n = 0; n < method_count; ++n) methods.def("add" + std::to_string(n), &Calculator::add);
  return methods;
}

std::string crowd_name(int number) { return "crowd.Calculator" + std::to_string(number); }

byname::Registry& crowd() {
  static byname::Registry registry;
  [[maybe_unused]] static const bool filled = [] {
    const auto methods = class_with(10);
    for (int n = 0; n < 100'000; ++n) {
      registry.expose(crowd_name(n), std::make_shared<Calculator>(), methods);
    }
    return true;
  }();
  return registry;
}

/// Calls a thousand of the crowd by name until it is stopped. Returns how many were looked up
/// twice.
std::int64_t call_the_crowd(std::latch& warm, const std::atomic<bool>& stop) {
  std::vector<std::string> names;
  for (int n = 0; n < 100'000; n += 100) names.push_back(crowd_name(n) + ".add0");
  const auto call_all = [&names] {
    std::int64_t sum = 0;
    for (const std::string& name : names) {
      crowd().call(name, {Value::of(1L), Value::of(2L)}, Value::of(sum)).check();
    }
  };
  call_all();
  const auto& lookups = byname::detail::thread_state()
                            .dispatches[static_cast<std::size_t>(byname::detail::Path::lookup)];
  const std::int64_t before = lookups.get();
  warm.count_down();
  while (!stop) call_all();
  return lookups.get() - before;
}

/// One instance among 100,000, of a class with that many methods, while another thread calls.
void expose_and_withdraw(benchmark::State& state) {
  byname::Registry& registry = crowd();
  const auto methods = class_with(state.range(0));
  registry.expose("first.Calculator", std::make_shared<Calculator>(), methods);
  std::latch warm(1);
  std::atomic<bool> stop = false;
  auto load = std::async(std::launch::async, [&] { return call_the_crowd(warm, stop); });
  warm.wait();
  int number = 0;
  for ([[maybe_unused]] auto iteration : state) {
    // A prime step, so that the names fall all over the crowd.
    number = (number + 7919) % 100'000;
    const std::string name = crowd_name(number) + "b";
    registry.expose(name, std::make_shared<Calculator>(), methods);
    registry.withdraw(name);
  }
  stop = true;
  if (load.get() > 0) state.SkipWithError("another name was looked up again");
  registry.withdraw("first.Calculator");
}
BENCHMARK(expose_and_withdraw)->Arg(1)->Arg(10)->Arg(1000);

}  // namespace
