// Reading fields and walking a struct through Value.

#include "field_work.hpp"
#include "reflection/allocation_count.hpp"
#include "reflection/wide_description.hpp"
#include "trim_strings.hpp"

namespace {

using byname::Value;

template <class Read>
void read_without_allocating(benchmark::State& state, const Read& read) {
  if (allocations_of([&] { read_fields(state, read); }) > 0) state.SkipWithError("it allocated");
}

void byname_index(benchmark::State& state) {
  Order order;
  Value value = Value::of(order);
  benchmark::DoNotOptimize(value);
  read_without_allocating(state, [&](std::size_t i) { return *value.field(i)->get_int(); });
}

void byname_name(benchmark::State& state) {
  Order order;
  Value value = Value::of(order);
  benchmark::DoNotOptimize(value);
  read_without_allocating(state,
                          [&](std::size_t i) { return *value.field(order_fields[i])->get_int(); });
}

void tabs_alone(benchmark::State& state) {
  trim_wide(state, [](Wide& wide) {
#define WIDE_DROP_TAB(z, n, unused) wide.text_##n.pop_back(), wide.held_##n->pop_back();
    benchmark::DoNotOptimize(wide);
    WIDE_REPEAT(WIDE_DROP_TAB)
  });
}

void byname_trim(benchmark::State& state) {
  byname::type_of<Wide>();
  trim_wide(state, [&state](Wide& wide) {
    if (allocations_of([&] { examples::trim_strings(Value::of(wide)); }) > 0) {
      state.SkipWithError("trimming allocated");
    }
  });
}

BENCHMARK(byname_index);
BENCHMARK(byname_name);
BENCHMARK(byname_trim);
BENCHMARK(tabs_alone);

}  // namespace
