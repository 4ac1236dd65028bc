#include <byname/dispatch/registry.hpp>

#include "kept_handles.hpp"
#include "local_call.hpp"

namespace byname {
namespace {

/// Free functions have no object, but a null one would mean "withdrawn".
detail::Instance no_object() { return {std::make_shared<char>(), nullptr}; }

[[gnu::cold]] Status no_such_method(const detail::Catalog& catalog, std::string_view name,
                                    const Caller* caller) {
  return detail::unknown_method(name, catalog.services(), [caller](const detail::Binding& binding) {
    return caller == nullptr || binding.allows(caller);
  });
}

}  // namespace

Registry::Registry() : catalog_(std::make_shared<detail::Catalog>()) {}

Registry::~Registry() { catalog_->clear(); }

void Registry::expose(std::string name, const Functions& functions,
                      const std::optional<Turn>& turn) {
  add(std::move(name), no_object(), functions, turn, false);
}

void Registry::replace(std::string name, const Functions& functions,
                       const std::optional<Turn>& turn) {
  add(std::move(name), no_object(), functions, turn, true);
}

void Registry::add(std::string name, detail::Instance instance, const ClassInfo& methods,
                   const std::optional<Turn>& turn, bool replacing) {
  catalog_->add(
      std::make_shared<detail::Service>(std::move(name), std::move(instance), methods, turn),
      replacing);
}

bool Registry::withdraw(std::string_view name) { return catalog_->remove(name); }

Handle Registry::resolve(std::string_view name, const Caller* caller) const {
  detail::DispatchMeter meter(detail::thread_state());
  meter.take(detail::Path::lookup);
  auto binding = catalog_->find(name);
  if (binding == nullptr || (caller != nullptr && !binding->allows(caller))) {
    meter.take(detail::Path::miss);
    no_such_method(*catalog_, name, caller).check();
  }
  return {catalog_, std::move(binding), caller};
}

Status Registry::call(std::string_view name, std::span<const Value> arguments, Value result) const {
  detail::ThreadState& thread = detail::thread_state();
  const detail::Binding* binding = detail::find_kept(*catalog_, name);
  if (binding != nullptr) [[likely]] {
    thread.dispatches[static_cast<std::size_t>(detail::Path::cached)].add();
  } else if (binding = detail::look_up_and_keep(*catalog_, name); binding == nullptr) {
    return no_such_method(*catalog_, name, nullptr);
  }
  return detail::call_locally(thread, *binding, arguments, result,
                              [&] { return call(name, arguments, result); });
}

}  // namespace byname
