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

}  // namespace byname
