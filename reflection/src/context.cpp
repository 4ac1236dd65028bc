#include <byname/reflection/context.hpp>

namespace byname {

std::optional<std::string_view> Context::metadata(std::string_view key) const {
  for (const auto& [sent_key, value] : metadata()) {
    if (sent_key == key) return value;
  }
  return std::nullopt;
}

}  // namespace byname
