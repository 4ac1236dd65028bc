#include "in_place.hpp"

#include <algorithm>
#include <boost/mp11/algorithm.hpp>
#include <byname/execution/turn_queue.hpp>
#include <byname/reflection/detail/local_thunk.hpp>

namespace byname::detail {
namespace {

template <std::size_t... I>
Status by_address_alone(const Binding& binding, void* object, void* result, Address<I>... values) {
  return reinterpret_cast<ByAddress<I...>*>(binding.method.by_address)(binding.callable, object,
                                                                       result, values...);
}

template <std::size_t... I>
Status by_address_in_turn(const void* bound, void* object, void* result, Address<I>... values) {
  const auto& binding = *static_cast<const Binding*>(bound);
  Status status;
  binding.service.turn().run_with_turn([&] {
    Status outcome = by_address_alone<I...>(binding, object, result, values...);
    if (!outcome.ok()) status = std::move(outcome);
  });
  return status;
}

/// `I` counts the caller's values, and each `I + 1` is a place after the first among the method's.
template <std::size_t... I>
Status by_address_with_context(const void* bound, void* object, void* result,
                               Address<I>... values) {
  const auto& binding = *static_cast<const Binding*>(bound);
  LocalContext context(binding);
  const std::array<void*, sizeof...(I) + 1> given{values..., nullptr};
  const auto at = [&, own = binding.in_place.context_position](std::size_t position) -> void* {
    if (position == own) return static_cast<Context*>(&context);
    return given[position < own ? position : position - 1];
  };
  return binding.method.concurrent
             ? by_address_alone<0, I + 1 ...>(binding, object, result, at(0), at(I + 1)...)
             : by_address_in_turn<0, I + 1 ...>(bound, object, result, at(0), at(I + 1)...);
}

template <std::size_t... I>
auto wrapper_for(bool takes_context, std::index_sequence<I...> /*indices*/) {
  return reinterpret_cast<void (*)()>(takes_context ? &by_address_with_context<I...>
                                                    : &by_address_in_turn<I...>);
}

}  // namespace

InPlace plan_in_place(const Method& method, std::span<const Type> arguments) {
  InPlace plan;
  if (method.by_address == nullptr || arguments.size() > InPlace::most_arguments) return plan;
  std::size_t position = 0;
  for (const Parameter& parameter : method.parameters) {
    if (parameter.use == Use::context) plan.context_position = position;
    if (parameter.use == Use::out || parameter.use == Use::inout) plan.outputs |= 1U << position;
    if (travels(parameter.use)) ++position;
  }
  (plan.outputs == 0 ? plan.count : plan.count_with_outputs) = arguments.size();
  if (method.result != type_of<void>()) plan.result = method.result;
  std::ranges::copy(arguments, plan.arguments.begin());
  const bool takes_context = method.find(Use::context) != nullptr;
  const auto wrapper = boost::mp11::mp_with_index<InPlace::most_arguments + 1>(
      arguments.size(), [takes_context](auto count) {
        return wrapper_for(takes_context, std::make_index_sequence<count>());
      });
  plan.function = method.concurrent && !takes_context ? method.by_address : wrapper;
  return plan;
}

}  // namespace byname::detail
