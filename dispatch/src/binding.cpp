#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <byname/dispatch/detail/binding.hpp>
#include <byname/dispatch/detail/roles.hpp>
#include <byname/execution/log.hpp>
#include <byname/reflection/type_of.hpp>
#include <random>

namespace byname::detail {
namespace {

/// Logs what was thrown, which may hold secrets, and gives the caller only a way to find it.
Status incident(std::string_view method, std::string_view thrown) {
  std::random_device random;
  const std::string id = fmt::format("{:08x}{:08x}", random(), random());
  log(Severity::error, fmt::format(fmt::runtime("incident {}: {} threw {:?}"), id, method, thrown));
  return {Code::unknown, fmt::format("{} failed; see incident {} in the server's log", method, id)};
}

}  // namespace

Status untranslated_status(std::string_view method, const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    return error;
  } catch (const std::invalid_argument& error) {
    return {Code::invalid_argument, error.what()};
  } catch (const std::exception& error) {
    return incident(method, readable_name(typeid(error)) + ": " + error.what());
  } catch (...) {
    return incident(method, readable_name(*abi::__cxa_current_exception_type()) +
                                ", which is not a std::exception");
  }
}

Binding::Binding(Service& owner, const ServedMethod& served)
    : object_index(owner.index()),
      callable(served.callable),
      in_place(served.in_place),
      argument_types(served.argument_types),
      service(owner),
      method(served.method),
      layout(served.layout),
      objects(served.objects),
      name(owner.name() + '.' + method.name),
      signature(served.signature),
      id(served.id_in(owner.name())) {
  in_place.callable = in_place.function == method.by_address ? callable : this;
  signature.service = owner.name();
}

std::shared_ptr<const Binding> Binding::shared() const {
  return {service.shared_from_this(), this};
}

bool Binding::has_roles(const Caller* caller) const { return holds_roles(caller, method.roles); }

void* Binding::object() const {
  if (void* ready = target.load(std::memory_order_acquire)) [[likely]] {
    return ready;
  }
  return upcast(service.object());
}

void* Binding::upcast(void* object) const {
  for (auto* const to_base : method.upcasts) object = to_base(object);
  return object;
}

Status Binding::status_for_current_exception() const {
  const std::exception_ptr thrown = std::current_exception();
  try {
    std::rethrow_exception(thrown);
  } catch (const RefusedArgument& refused) {
    return {Code::invalid_argument,
            method.parameters[refused.position].field.name + ": " + refused.reason};
  } catch (const Error& error) {
    return error;
  } catch (...) {
    for (const Translator& translator : method.translators) {
      try {
        if (Status status = translator(thrown); !status.ok()) return status;
      } catch (...) {
        return untranslated_status(name, std::current_exception());
      }
    }
  }
  return untranslated_status(name, thrown);
}

}  // namespace byname::detail
