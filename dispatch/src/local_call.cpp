#include <fmt/format.h>

#include <byname/dispatch/detail/local_call.hpp>
#include <byname/execution/turn_queue.hpp>

#include "in_place.hpp"

namespace byname::detail {
namespace {

Status check_value(const Binding& binding, std::string_view name, Type expected, Value value,
                   bool written) {
  if (value.type() == expected && (!written || value.can_set())) [[likely]] {
    return {};
  }
  return {Code::invalid_argument,
          fmt::format("{}: {}: expected {}{}, got {}{}", binding.name, name,
                      written ? "a settable " : "", expected.name(),
                      value.type() == expected ? "an unsettable " : "", value.type().name())};
}

/// Points `slot` at the value that the method should get: the caller's own, or one in the frame.
Status bind_argument(const Binding& binding, const Parameter& parameter, Value value,
                     const Frame& frame, void*& slot) {
  const Field& field = parameter.field;
  if (!value.valid()) {
    if (field.default_value) copy_value(field.type, slot, field.default_value.get());
    if (field.omission_bit != 0 && parameter.use != Use::out) {
      *static_cast<std::uint64_t*>(frame.argument(binding.method.parameters.size() - 1)) |=
          field.omission_bit;
    }
    if (!field.required || parameter.use == Use::out) return {};
    return {Code::invalid_argument,
            fmt::format("{}: missing argument \"{}\"", binding.name, field.name)};
  }
  const bool written = parameter.use != Use::in;
  if (Status s = check_value(binding, field.name, field.type, value, written); !s.ok()) return s;
  if (parameter.only_read || written) {
    slot = value.address();
  } else {
    copy_value(field.type, slot, value.address());
  }
  return {};
}

Status bind_and_invoke(const Binding& binding, std::span<const Value> arguments, Value result) {
  const Method& method = binding.method;
  const Frame frame(binding.layout);
  std::array<void*, max_parameters> slots;
  std::size_t next = 0;
  for (std::size_t position = 0; position < method.parameters.size(); ++position) {
    const Parameter& parameter = method.parameters[position];
    slots[position] = frame.argument(position);
    if (!travels(parameter.use)) continue;
    const Value value = next < arguments.size() ? arguments[next++] : Value();
    if (Status s = bind_argument(binding, parameter, value, frame, slots[position]); !s.ok())
      return s;
  }

  LocalContext context(binding);
  Invocation invocation;
  invocation.slots = slots.data();
  invocation.result = result.valid() ? result.address() : frame.result();
  invocation.context = &context;
  const auto invoke = [&] {
    invocation.object = binding.object();
    void* const wanted = invocation.result;
    method.thunk(binding.callable, invocation);
    copy_value(method.result, wanted, invocation.result);
  };
  method.concurrent ? invoke() : binding.service.real_turn().run_with_turn(invoke);
  return std::move(invocation.status);
}

}  // namespace

std::optional<Status> call_through_frame(const Binding& binding, std::span<const Value> arguments,
                                         Value result) {
  const Pin pin(thread_state(), binding.object_index);
  if (!binding.service.exposed()) return std::nullopt;
  if (binding.method.coroutine || binding.signature.server_streams) {
    return Status(
        Code::failed_precondition,
        binding.name + " streams or is a coroutine, so it is called only through a server");
  }
  if (binding.signature.takes_self) {
    return Status(Code::failed_precondition,
                  binding.name + " needs a reference, so it is called only through a server");
  }
  if (arguments.size() > binding.argument_types.size()) {
    return Status(Code::invalid_argument,
                  fmt::format("{} takes {} arguments, got {}", binding.name,
                              binding.argument_types.size(), arguments.size()));
  }
  if (result.valid()) {
    if (Status s = check_value(binding, "result", binding.method.result, result, true); !s.ok()) {
      return s;
    }
  }
  try {
    return bind_and_invoke(binding, arguments, result);
  } catch (...) {
    return binding.status_for_current_exception();
  }
}

}  // namespace byname::detail
