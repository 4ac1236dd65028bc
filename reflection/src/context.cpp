#include <algorithm>
#include <byname/reflection/context.hpp>
#include <byname/reflection/names.hpp>

namespace byname {

std::optional<std::string_view> Context::metadata(std::string_view key) const {
  for (const auto& [sent_key, value] : metadata()) {
    if (std::ranges::equal(sent_key, key, {}, {}, &detail::lower)) return value;
  }
  return std::nullopt;
}

struct Context::Local {
  const std::type_info* type;
  /// Before `value`, so that the latest value is destroyed first.
  std::shared_ptr<Local> earlier;
  std::shared_ptr<void> value;
};

void* Context::find_local(const std::type_info& type, std::shared_ptr<void> (*make)()) {
  for (const Local* each = locals_.get(); each != nullptr; each = each->earlier.get()) {
    if (*each->type == type) return each->value.get();
  }
  locals_ = std::make_shared<Local>(Local{&type, locals_, make()});
  return locals_->value.get();
}

}  // namespace byname
