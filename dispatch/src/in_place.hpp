#pragma once

#include <byname/dispatch/detail/binding.hpp>

namespace byname::detail {

/// The context of a call in process.
class LocalContext final : public Context {
 public:
  explicit LocalContext(const Binding& binding) : binding_(binding) {}
  std::string_view method() const override { return binding_.name; }

 private:
  const Binding& binding_;
};

/// `arguments` are the types of the parameters that travel.
InPlace plan_in_place(const Method& method, std::span<const Type> arguments);

}  // namespace byname::detail
