#include <byname/dispatch/detail/handle_cache.hpp>
#include <byname/dispatch/registry.hpp>

namespace byname {

const std::shared_ptr<detail::Catalog>& detail::catalog_of(const Registry& registry) {
  registry.catalog_->made_by.check();
  return registry.catalog_;
}

Registry::Registry() : catalog_(std::make_shared<detail::Catalog>()) {}

Registry::~Registry() { catalog_->close(); }

void Registry::expose(std::string name, const Functions& functions,
                      const std::optional<Turn>& turn) {
  add(std::move(name), detail::Instance::none(), functions, turn, false);
}

void Registry::replace(std::string name, const Functions& functions,
                       const std::optional<Turn>& turn) {
  add(std::move(name), detail::Instance::none(), functions, turn, true);
}

void Registry::add(std::string name, detail::Instance instance, const ClassInfo& methods,
                   const std::optional<Turn>& turn, bool replacing) {
  detail::catalog_of(*this)->add(
      std::make_shared<detail::Service>(std::move(name), std::move(instance), methods, turn),
      replacing);
}

bool Registry::withdraw(std::string_view name) { return detail::catalog_of(*this)->remove(name); }

Handle Registry::resolve(std::string_view name, const Caller* caller) const {
  detail::DispatchMeter meter(detail::thread_state());
  meter.take(detail::Path::lookup);
  auto binding = detail::catalog_of(*this)->find(name);
  if (binding == nullptr || (caller != nullptr && !binding->allows(caller))) {
    meter.take(detail::Path::miss);
    no_such_method(name, caller).check();
  }
  return {catalog_, std::move(binding), caller};
}

Status Registry::call(std::string_view name, std::span<const Value> arguments, Value result) const {
  const detail::Binding* binding = detail::find_kept(*catalog_, name);
  return binding != nullptr ? call_slowly(*binding, arguments, result)
                            : no_such_method(name, nullptr);
}

Status Registry::call_slowly(const detail::Binding& binding, std::span<const Value> arguments,
                             Value result) const {
  auto status = detail::call_through_frame(binding, arguments, result);
  // Looking the name up again frees the withdrawn binding.
  return status ? std::move(*status) : call(std::string(binding.name), arguments, result);
}

Status Registry::no_such_method(std::string_view name, const Caller* caller) const {
  const auto visible = [caller](const detail::Binding& binding) {
    return caller == nullptr || binding.allows(caller);
  };
  return detail::unknown_method(name, {catalog_.get()}, visible);
}

}  // namespace byname
