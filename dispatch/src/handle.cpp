#include <fmt/ranges.h>

#include <byname/dispatch/detail/catalog.hpp>
#include <byname/dispatch/handle.hpp>

namespace byname {
namespace {

std::string function_text(std::span<const Type> arguments, Type result) {
  std::vector<std::string_view> names;
  for (const Type type : arguments) names.emplace_back(type.name());
  return fmt::format("{}({})", result.name(), fmt::join(names, ", "));
}

}  // namespace

Handle::Handle(std::shared_ptr<const detail::Catalog> catalog,
               std::shared_ptr<const detail::Binding> binding, const Caller* caller)
    : binding_(std::move(binding)),
      catalog_(std::move(catalog)),
      caller_(caller != nullptr ? std::make_shared<const Caller>(*caller) : nullptr) {}

Status Handle::call(std::span<const Value> arguments, Value result) const {
  detail::thread_state().count(detail::Path::cached);
  return call_slowly(arguments, result);
}

Status Handle::call_slowly(std::span<const Value> arguments, Value result) const {
  catalog_->made_by.check();
  for (const detail::Binding* binding = binding_.get();;) {
    if (auto status = detail::call_through_frame(*binding, arguments, result)) {
      return std::move(*status);
    }
    binding = detail::find_kept(*catalog_, binding_->name);
    if (binding == nullptr || binding->id != id() || (caller_ && !binding->allows(caller_.get()))) {
      return {Code::unimplemented, binding_->name + " has been withdrawn, or has a new signature"};
    }
  }
}

void Handle::throw_status_of_current_exception() const {
  throw Error(binding_->status_for_current_exception());
}

void Handle::check_types(std::span<const Type> arguments, Type result) const {
  catalog_->made_by.check();
  const detail::Binding& binding = *binding_;
  if (result == binding.method.result && std::ranges::equal(arguments, binding.argument_types)) {
    return;
  }
  throw Error(Code::invalid_argument,
              fmt::format("{} is {}, not {}", binding.name,
                          function_text(binding.argument_types, binding.method.result),
                          function_text(arguments, result)));
}

}  // namespace byname
