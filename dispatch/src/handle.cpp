#include <fmt/format.h>

#include <byname/dispatch/handle.hpp>

#include "kept_handles.hpp"
#include "local_call.hpp"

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
  detail::ThreadState& thread = detail::thread_state();
  detail::Counter& cached = thread.dispatches[static_cast<std::size_t>(detail::Path::cached)];
  cached.add();
  return detail::call_locally(thread, *binding_, arguments, result,
                              [&] { return call_successor(arguments, result); });
}

Status Handle::call_successor(std::span<const Value> arguments, Value result) const {
  const detail::Binding* successor = detail::find_kept(*catalog_, binding_->name);
  if (successor == nullptr) successor = detail::look_up_and_keep(*catalog_, binding_->name);
  if (successor == nullptr || successor->id != binding_->id ||
      (caller_ != nullptr && !successor->allows(caller_.get()))) {
    return {Code::unimplemented, binding_->name + " has been withdrawn, or has a new signature"};
  }
  return detail::call_locally(detail::thread_state(), *successor, arguments, result,
                              [&] { return call_successor(arguments, result); });
}

void Handle::check_types(std::span<const Type> arguments, Type result) const {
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
