#include "value_path.hpp"

#include <fmt/format.h>

#include <byname/codec/codec.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/scalars.hpp>

namespace byname::detail {

bool ValuePath::fail(Code code, std::string_view what) {
  fault_ = std::make_unique<Fault>(Fault{code, std::string(what), {}});
  return false;
}

bool ValuePath::expected(std::string_view wanted, std::string_view got) {
  return fail(fmt::format("expected {}, got {}", wanted, got));
}

bool ValuePath::too_deep() { return fail(fmt::format("nested more than {} deep", max_nesting)); }

bool ValuePath::too_large(std::size_t max_value_bytes) {
  return fail(Code::resource_exhausted,
              fmt::format("the decoded value would take more than {} bytes", max_value_bytes));
}

bool ValuePath::too_long() {
  return fail(Code::resource_exhausted, "the message would be over 2 GiB");
}

bool ValuePath::in_field(std::string_view name) {
  if (!name.empty()) fault_->steps.push_back(fmt::format(".{}", name));
  return false;
}

bool ValuePath::in_index(std::size_t index) {
  fault_->steps.push_back(fmt::format("[{}]", index));
  return false;
}

bool ValuePath::in_key(Type type, const void* key, std::size_t index) {
  const Kind kind = type.kind();
  if (is_unsigned(kind)) return in_index(static_cast<std::size_t>(load_integer(kind, key)));
  if (kind == Kind::string) return in_text_key(type.access<TextAccess>().view(key));
  if (!is_signed(kind)) return in_index(index);
  fault_->steps.push_back(fmt::format("[{}]", load_integer(kind, key)));
  return false;
}

bool ValuePath::in_text_key(std::string_view key) {
  fault_->steps.push_back(fmt::format("[{}]", quoted(key)));
  return false;
}

bool ValuePath::to_wire(Type converted, const void* value, void* wire) {
  return run_hook([&] { converted.access<ConvertAccess>().to_wire(value, wire); });
}

bool ValuePath::from_wire(Type converted, void* wire, void* value) {
  return run_hook([&] { converted.access<ConvertAccess>().from_wire(wire, value); });
}

bool ValuePath::run_hook(FunctionRef<void()> hook) {
  try {
    hook();
    return true;
  } catch (const Error& error) {
    return fail(error.code(), error.what());
  } catch (const std::invalid_argument& error) {
    return fail(error.what());
  }
}

Status ValuePath::status() const {
  constexpr std::size_t steps_at_each_end = 8;
  const std::vector<std::string>& steps = fault_->steps;
  std::string path;
  for (std::size_t i = steps.size(); i-- > 0;) {
    if (i < steps_at_each_end || i + steps_at_each_end >= steps.size()) {
      path += steps[i];
    } else if (i == steps_at_each_end) {
      path += "..";
    }
  }
  if (path.starts_with('.')) path.erase(0, 1);
  return {fault_->code, path.empty() ? fault_->what : path + ": " + fault_->what};
}

}  // namespace byname::detail
