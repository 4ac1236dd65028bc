#include <algorithm>
#include <byname/reflection/detail/define.hpp>
#include <byname/reflection/names.hpp>
#include <mutex>

namespace byname {

const Parameter* Method::find(Use use) const {
  const auto found = std::ranges::find(parameters, use, &Parameter::use);
  return found == parameters.end() ? nullptr : &*found;
}

struct ClassInfo::KeptTable {
  std::mutex mutex;
  std::shared_ptr<const void> table;
};

ClassInfo::ClassInfo() : table_(std::make_shared<KeptTable>()) {}
ClassInfo::ClassInfo(const ClassInfo&) = default;
ClassInfo& ClassInfo::operator=(const ClassInfo&) = default;
ClassInfo::~ClassInfo() = default;

std::vector<Method> ClassInfo::methods() const {
  made_by_.check();
  std::vector<Method> all;
  for (const Method& method : inherited_) {
    if (std::ranges::count(own_, method.name, &Method::name) == 0) all.push_back(method);
  }
  all.insert(all.end(), own_.begin(), own_.end());
  for (Method& method : all) {
    method.roles.insert(method.roles.end(), roles_.begin(), roles_.end());
    method.translators.insert(method.translators.end(), translators_.begin(), translators_.end());
  }
  return all;
}

std::shared_ptr<const void> ClassInfo::table(
    FunctionRef<std::shared_ptr<const void>()> build) const {
  made_by_.check();
  const std::lock_guard lock(table_->mutex);
  if (!table_->table) table_->table = build();
  return table_->table;
}

void ClassInfo::forget_table() { table_ = std::make_shared<KeptTable>(); }

void ClassInfo::add_role(std::string role) {
  forget_table();
  roles_.push_back(std::move(role));
}

void ClassInfo::add_translator(Translator translator) {
  forget_table();
  translators_.push_back(std::move(translator));
}

void ClassInfo::set_doc(std::string text) {
  forget_table();
  doc_ = std::move(text);
}

Method& ClassInfo::add_method(std::string_view name) {
  forget_table();
  Method& method = own_.emplace_back();
  method.name = name;
  return method;
}

void ClassInfo::add_inherited(const ClassInfo& base, void* (*upcast)(void*)) {
  forget_table();
  for (Method& method : base.methods()) {
    method.upcasts.insert(method.upcasts.begin(), upcast);
    inherited_.push_back(std::move(method));
  }
}

void ClassInfo::restrict_inherited(std::span<const char* const> dropped) {
  forget_table();
  for (const Method& replaced : inherited_) {
    const auto own = std::ranges::find(own_, replaced.name, &Method::name);
    if (own == own_.end()) continue;
    for (const std::string& role : replaced.roles) {
      if (std::ranges::count(own->roles, role) == 0) own->roles.push_back(role);
    }
  }
  for (const std::string_view name : dropped) {
    std::erase_if(inherited_, [name](const Method& method) { return method.name == name; });
  }
}

namespace detail {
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

}  // namespace detail
}  // namespace byname
