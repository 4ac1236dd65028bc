#include <bit>
#include <byname/reflection/detail/define.hpp>
#include <byname/reflection/names.hpp>

namespace byname::detail {
namespace {

/// Whether the wire has a way to say "none" or "empty" that looks the same as leaving it out.
bool may_be_absent(Type type) {
  const Type wire = type.wire();
  return wire.kind() == Kind::optional || wire.kind() == Kind::map ||
         (wire.kind() == Kind::list && wire.length() == 0);
}

}  // namespace

void add_parameter(Method& method, Use use, bool only_read, Type type) {
  Parameter& parameter = method.parameters.emplace_back();
  parameter.use = use;
  parameter.only_read = only_read;
  parameter.field.type = parameter.field.wire_type = type;
}

void name_parameter(Method& method, std::size_t position, Use use, const FieldOptions& options) {
  Parameter& parameter = method.parameters[position];
  parameter.use = use;
  parameter.field = options.make_field(parameter.field.type);
  if (options.name.empty()) method.mistake = "a parameter has an empty name";
  if (const std::string mistake = options.mistake_in(parameter.field); !mistake.empty()) {
    method.mistake = "parameter " + mistake;
  }
}

void set_default(Method& method, std::size_t position, std::shared_ptr<const void> value) {
  Field& field = method.parameters[position].field;
  if (value == nullptr) {
    method.mistake = "the default of " + quoted(field.name) + " does not fit " + field.type.name();
  }
  field.default_value = std::move(value);
  field.implicit_presence = false;
}

void finish_method(Method& method) {
  std::uint32_t count = 0;
  for (Parameter& parameter : method.parameters) {
    if (!travels(parameter.use)) continue;
    Field& field = parameter.field;
    ++count;
    if (field.name.empty()) {
      field.name = "arg" + std::to_string(count);
      field.number = count;
    }
    // Neither has a zero that could stand for its absence.
    const TypeData& wire = field.type.wire().data();
    if (wire.object_class != nullptr || wire.callback != nullptr) field.implicit_presence = false;
    field.required = !field.default_value && field.omission_bit == 0 && !field.implicit_presence &&
                     !may_be_absent(field.type);
  }
}

void apply_extra(Method& method, std::string_view doc) { method.doc = doc; }

void apply_extra(Method& method, CompilersDefaults defaults) {
  if (method.parameters.size() == max_parameters) {
    method.mistake = "with default arguments, a method has at most 63 parameters";
    return;
  }
  for (std::size_t position = defaults.first; position < method.parameters.size(); ++position) {
    Field& field = method.parameters[position].field;
    field.omission_bit = std::uint64_t{1} << position;
    field.implicit_presence = false;
  }
  add_parameter(method, Use::omissions, false, type_of<void>());
  method.thunk = defaults.thunk;
}

std::size_t count_given(std::size_t count, std::uint64_t omitted, std::uint64_t fillable) {
  const std::uint64_t all = (std::uint64_t{1} << count) - 1;
  const std::size_t given = std::bit_width(all & ~omitted);
  const auto gap = static_cast<std::size_t>(std::countr_zero(omitted & ~fillable));
  if (gap >= given) return given;
  throw RefusedArgument{gap, "it can be left out only together with the arguments after it"};
}

void apply_extra(Method& method, const Role& role) { method.roles.push_back(role.name); }

}  // namespace byname::detail
