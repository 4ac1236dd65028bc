// Reading fields and walking a struct, beside RTTR with its quickest policies: no value is copied.

#include <benchmark/benchmark.h>

#include <rttr/registration>

#include "reflection/allocation_count.hpp"
#include "reflection/wide_struct.hpp"
#include "trim_strings.hpp"

namespace {

using byname::Value;

struct Order {
  std::int64_t id = 1, customer = 2, quantity = 3, unit_price = 4;
  std::int64_t discount = 5, tax = 6, created_at = 7, shipped_at = 8;
};
BOOST_DESCRIBE_STRUCT(Order, (),
                      (id, customer, quantity, unit_price, discount, tax, created_at, shipped_at))
constexpr std::array<std::string_view, 8> order_fields{
    "id", "customer", "quantity", "unit_price", "discount", "tax", "created_at", "shipped_at"};

/// Each iteration reads all the fields. The compiler may carry nothing from one read to the next.
template <class Read>
void read_fields(benchmark::State& state, const Read& read) {
  bool right = true;
  for (auto _ : state) {
    for (std::size_t index = 0; index < order_fields.size(); ++index) {
      benchmark::ClobberMemory();
      right &= read(index) == static_cast<std::int64_t>(index + 1);
    }
  }
  if (!right) state.SkipWithError("a field had the wrong value");
}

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

void rttr_index(benchmark::State& state) {
  Order order;
  const rttr::instance object(order);
  const auto range = rttr::type::get<Order>().get_properties();
  const std::vector<rttr::property> fields(range.begin(), range.end());
  read_fields(state,
              [&](std::size_t i) { return fields[i].get_value(object).get_value<std::int64_t>(); });
}

void rttr_name(benchmark::State& state) {
  Order order;
  const rttr::instance object(order);
  const rttr::type type = rttr::type::get<Order>();
  read_fields(state, [&](std::size_t i) {
    const rttr::string_view name(order_fields[i].data(), order_fields[i].size());
    return type.get_property(name).get_value(object).get_value<std::int64_t>();
  });
}

/// Each iteration also puts the tabs back, which costs both sides the same.
template <class Trim>
void trim_wide(benchmark::State& state, const Trim& trim) {
  Wide wide;
  for (auto _ : state) {
    wide.add_tabs();
    trim(wide);
  }
  if (!wide.is_trimmed()) state.SkipWithError("a string was not trimmed");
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

void rttr_trim(benchmark::State& state) {
  using Pointer = std::shared_ptr<std::string>;
  trim_wide(state, [](Wide& wide) {
    const rttr::instance object(wide);
    for (const rttr::property& field : object.get_type().get_properties()) {
      const rttr::variant value = field.get_value(object);
      std::string* text = nullptr;
      if (value.is_type<std::string*>()) {
        text = value.get_value<std::string*>();
      } else if (value.is_type<Pointer*>()) {
        text = value.get_value<Pointer*>()->get();
      }
      if (text == nullptr) continue;
      const std::string_view kept = examples::trimmed(*text);
      const auto start = static_cast<std::size_t>(kept.data() - text->data());
      text->erase(start + kept.size()).erase(0, start);
    }
  });
}

BENCHMARK(byname_index);
BENCHMARK(byname_name);
BENCHMARK(byname_trim);
BENCHMARK(rttr_index);
BENCHMARK(rttr_name);
BENCHMARK(rttr_trim);
BENCHMARK(tabs_alone);

template <class M>
void register_wide(rttr::registration::class_<Wide>& type, const char* name, M Wide::* member) {
  type.property(name, member)(rttr::policy::prop::bind_as_ptr);
}

}  // namespace

RTTR_REGISTRATION {
  rttr::registration::class_<Order> order("Order");
  boost::mp11::mp_for_each<boost::describe::describe_members<Order, boost::describe::mod_public>>(
      [&](auto member) { order.property(member.name, member.pointer); });

  rttr::registration::class_<Wide> wide("Wide");
#define WIDE_REGISTER(z, n, unused)                 \
  register_wide(wide, "text_" #n, &Wide::text_##n); \
  register_wide(wide, "null_" #n, &Wide::null_##n); \
  register_wide(wide, "held_" #n, &Wide::held_##n);
  WIDE_REPEAT(WIDE_REGISTER)
}
