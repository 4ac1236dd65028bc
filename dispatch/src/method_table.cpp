#include <fmt/format.h>

#include <algorithm>
#include <byname/dispatch/detail/binding.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/runtime_types.hpp>

#include "in_place.hpp"
#include "object_use.hpp"

namespace byname::detail {
namespace {

void refuse_unless_ok(const Status& status) {
  if (!status.ok()) throw std::invalid_argument(std::string(status.message()));
}

}  // namespace

ServedMethod::ServedMethod(Method definition, const ObjectClass* receiver)
    : method(with_self(std::move(definition), receiver)),
      callable(method.callable.get()),
      layout(Layout::of(method)) {
  signature.takes_self = receiver != nullptr;
  method.callable = nullptr;
  if (!is_identifier(method.name)) {
    throw std::invalid_argument("a method's name must be an identifier");
  }
  if (!method.mistake.empty()) throw std::invalid_argument(method.mistake);
  make_signature();
  refuse_unless_ok(check_receivable(signature.request));
  refuse_unless_ok(check_wire_type(signature.request));
  refuse_unless_ok(check_wire_type(signature.reply));
  objects = object_use(method, signature, receiver);
  id_text_ = canonical_text(signature);

  for (const Parameter& parameter : method.parameters) {
    if (travels(parameter.use)) argument_types.push_back(parameter.field.type);
  }
  in_place = plan_in_place(method, argument_types);
}

std::uint64_t ServedMethod::id_in(std::string_view service) const {
  return hash_id_text(id_text_, hash_id_text(service));
}

void ServedMethod::make_signature() {
  const auto on_wire = [this](Type type) { return method.returns_bytes ? as_binary(type) : type; };
  signature.method = method.name;
  signature.doc = method.doc;
  signature.read_only = method.read_only;
  signature.independent = method.independent;
  signature.reply = on_wire(method.result);

  std::vector<Field> inputs;
  std::vector<Field> outputs;
  for (std::size_t position = 0; position < method.parameters.size(); ++position) {
    const Use use = method.parameters[position].use;
    Field field = method.parameters[position].field;
    field.offset = layout.offsets[position];
    if (field.omission_bit != 0) {
      field.omissions_offset =
          layout.offsets[method.find(Use::omissions) - method.parameters.data()];
    }
    if (use == Use::in || use == Use::inout) inputs.push_back(field);
    if (use == Use::out || use == Use::inout) {
      field.required = false;
      field.default_value = nullptr;
      field.omission_bit = 0;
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
    if (signature.takes_self) std::ranges::rotate(inputs, inputs.end() - 1);
    request_ = overlay_struct("arguments", std::move(inputs));
    signature.request = Type(request_.get());
  }
  if (outputs.empty()) return;

  if (signature.server_streams) {
    throw std::invalid_argument("a method that streams its replies can have no outputs");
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

std::shared_ptr<const MethodTable::WithCallables> MethodTable::of(const ClassInfo& methods,
                                                                  std::string_view service,
                                                                  const ObjectClass* receiver) {
  const auto build = [&]() -> std::shared_ptr<const void> {
    const auto table = std::make_shared<MethodTable>();
    const auto built = std::make_shared<WithCallables>(WithCallables{table, {}});
    const std::vector<Method> definitions = methods.methods();
    table->doc_ = methods.doc();
    // `by_name_` points into it.
    table->methods_.reserve(definitions.size());
    for (const Method& definition : definitions) {
      try {
        const ServedMethod& served = table->methods_.emplace_back(definition, receiver);
        for (const ObjectClass* used : served.objects.classes) {
          if (std::ranges::count(table->classes_, used) == 0) table->classes_.push_back(used);
        }
        if (!table->by_name_.emplace(served.method.name, &served).second) {
          throw std::invalid_argument("defined twice; give each overload a name of its own");
        }
      } catch (const std::invalid_argument& mistake) {
        throw std::invalid_argument(
            fmt::format("{}.{}: {}", service, definition.name, mistake.what()));
      }
      built->callables.push_back(definition.callable);
    }
    return built;
  };
  return std::static_pointer_cast<const WithCallables>(methods.table(build));
}

const ServedMethod* MethodTable::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

}  // namespace byname::detail
