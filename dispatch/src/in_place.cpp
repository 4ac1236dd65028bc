#include "in_place.hpp"

#include <algorithm>
#include <boost/mp11/algorithm.hpp>
#include <byname/execution/turn_queue.hpp>
#include <byname/reflection/thunk.hpp>

namespace byname::detail {
namespace {

template <std::size_t... I>
void by_address_in_turn(const void* context, void* object, void* result, Address<I>... arguments) {
  const auto& binding = *static_cast<const Binding*>(context);
  binding.service.turn().run_with_turn([&] {
    reinterpret_cast<ByAddress<I...>*>(binding.method.by_address)(binding.callable, object, result,
                                                                  arguments...);
  });
}

template <std::size_t... I>
auto in_turn_for(std::index_sequence<I...> /*indices*/) {
  return reinterpret_cast<void (*)()>(&by_address_in_turn<I...>);
}

}  // namespace

Binding::InPlace plan_in_place(const Binding& binding) {
  const Method& method = binding.method;
  Binding::InPlace plan;
  if (method.by_address == nullptr || binding.argument_types.size() > plan.arguments.size()) {
    return plan;
  }
  plan.count = binding.argument_types.size();
  if (method.result != type_of<void>()) plan.result = method.result;
  std::ranges::copy(binding.argument_types, plan.arguments.begin());
  if (method.concurrent) {
    plan.function = method.by_address;
    plan.callable = binding.callable;
  } else {
    plan.function = boost::mp11::mp_with_index<Binding::InPlace::most_arguments + 1>(
        plan.count, [](auto count) { return in_turn_for(std::make_index_sequence<count>()); });
    plan.callable = &binding;
  }
  return plan;
}

}  // namespace byname::detail
