#include <algorithm>
#include <byname/reflection/method.hpp>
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

}  // namespace byname
