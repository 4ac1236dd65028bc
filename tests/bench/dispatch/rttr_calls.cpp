#include <rttr/registration>

#include "calculator.hpp"

namespace {

void rttr_kept(benchmark::State& state) {
  Calculator calculator;
  const rttr::method method = rttr::type::get<Calculator>().get_method("add");
  const auto add = [&](std::int64_t a, std::int64_t b) {
    return method.invoke(calculator, a, b).get_value<std::int64_t>();
  };
  time_adding(state, add);
}
BENCHMARK(rttr_kept);

/// The same job as `by_name`: a class's name and a method's, to a call.
void rttr_by_name(benchmark::State& state) {
  Calculator calculator;
  const auto add = [&](std::int64_t a, std::int64_t b) {
    const rttr::type type = rttr::type::get_by_name("demo.Calculator");
    return type.get_method("add").invoke(calculator, a, b).get_value<std::int64_t>();
  };
  time_adding(state, add);
}
BENCHMARK(rttr_by_name);

/// RTTR's quickest by name, with its class already in hand.
void rttr_by_method_name(benchmark::State& state) {
  Calculator calculator;
  const rttr::type type = rttr::type::get<Calculator>();
  const auto add = [&](std::int64_t a, std::int64_t b) {
    return type.get_method("add").invoke(calculator, a, b).get_value<std::int64_t>();
  };
  time_adding(state, add);
}
BENCHMARK(rttr_by_method_name);

}  // namespace

RTTR_REGISTRATION {
  rttr::registration::class_<Calculator>("demo.Calculator").method("add", &Calculator::add);
}
