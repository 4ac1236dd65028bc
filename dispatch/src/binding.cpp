#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <byname/dispatch/binding.hpp>
#include <byname/execution/log.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/runtime_types.hpp>
#include <byname/reflection/type_of.hpp>
#include <random>

#include "in_place.hpp"

namespace byname::detail {
namespace {

/// Logs what was thrown, which may hold secrets, and gives the caller only a way to find it.
Status incident(std::string_view method, std::string_view thrown) {
  std::random_device random;
  const std::string id = fmt::format("{:08x}{:08x}", random(), random());
  log(Severity::error, fmt::format(fmt::runtime("incident {}: {} threw {:?}"), id, method, thrown));
  return {Code::unknown, fmt::format("{} failed; see incident {} in the server's log", method, id)};
}

/// For what no translation claimed, and for what a translation threw itself.
Status untranslated_status(std::string_view method, const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    return {error.code(), error.what()};
  } catch (const std::invalid_argument& error) {
    return {Code::invalid_argument, error.what()};
  } catch (const std::exception& error) {
    return incident(method, readable_name(typeid(error)) + ": " + error.what());
  } catch (...) {
    return incident(method, readable_name(*abi::__cxa_current_exception_type()) +
                                ", which is not a std::exception");
  }
}

}  // namespace

Binding::Binding(Service& owner, Method definition)
    : object_index(owner.index()),
      callable(definition.callable.get()),
      service(owner),
      method(std::move(definition)),
      layout(Layout::of(method)),
      name(owner.name() + '.' + method.name) {
  const auto refuse = [this](std::string_view mistake) {
    throw std::invalid_argument(fmt::format("{}: {}", name, mistake));
  };
  if (!is_identifier(method.name)) refuse("a method's name must be an identifier");
  if (!method.mistake.empty()) refuse(method.mistake);
  make_signature();
  if (const Status status = check_receivable(signature.request); !status.ok()) {
    refuse(status.message());
  }
  for (const Type type : {signature.request, signature.reply}) {
    if (const Status status = check_wire_type(type); !status.ok()) refuse(status.message());
  }
  id = handle_id(signature);

  for (const Parameter& parameter : method.parameters) {
    if (travels(parameter.use)) argument_types.push_back(parameter.field.type);
  }
  in_place = plan_in_place(*this);
}

void Binding::make_signature() {
  const auto on_wire = [this](Type type) { return method.returns_bytes ? as_binary(type) : type; };
  signature.service = service.name();
  signature.method = method.name;
  signature.doc = method.doc;
  signature.reply = on_wire(method.result);

  std::vector<Field> inputs;
  std::vector<Field> outputs;
  for (std::size_t position = 0; position < method.parameters.size(); ++position) {
    const Use use = method.parameters[position].use;
    Field field = method.parameters[position].field;
    field.offset = layout.offsets[position];
    if (use == Use::in || use == Use::inout) inputs.push_back(field);
    if (use == Use::out || use == Use::inout) {
      field.required = false;
      field.default_value = nullptr;
      outputs.push_back(field);
    } else if (use == Use::source) {
      signature.client_streams = true;
      signature.request = on_wire(field.type);
    } else if (use == Use::sink || use == Use::writer) {
      signature.server_streams = true;
      signature.reply = on_wire(field.type);
    }
  }
  if (!signature.client_streams) {
    request_ = overlay_struct("arguments", std::move(inputs));
    signature.request = Type(request_.get());
  }
  if (outputs.empty()) return;

  if (signature.server_streams) {
    throw std::invalid_argument(name + ": a method that streams its replies can have no outputs");
  }
  if (method.result.kind() != Kind::none) {
    Field& result = *outputs.emplace(outputs.begin());
    result.name = "result";
    result.number = 1;
    result.type = method.result;
    result.wire_type = signature.reply;
    result.offset = layout.result_offset;
  }
  reply_ = overlay_struct("outputs", std::move(outputs));
  signature.reply = Type(reply_.get());
  signature.has_outputs = true;
}

bool Binding::has_roles(const Caller* caller) const {
  return caller != nullptr && std::ranges::all_of(method.roles, [caller](const std::string& role) {
           return std::ranges::find(caller->roles, role) != caller->roles.end();
         });
}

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
    return {error.code(), error.what()};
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
