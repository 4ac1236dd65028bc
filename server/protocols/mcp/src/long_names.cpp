#include <byname/mcp/long_names.hpp>
#include <byname/schema/tools.hpp>

namespace byname::mcp {

std::optional<std::string> LongNames::method_of(std::string_view tool) {
  const std::lock_guard lock(mutex_);
  if (generation_ != catalog_.generation()) catch_up();
  const auto found = methods_.find(tool);
  return found != methods_.end() ? std::optional(found->second) : std::nullopt;
}

void LongNames::catch_up() {
  const std::uint64_t now = catalog_.generation();
  if (const auto changed = generation_ ? catalog_.changes_since(*generation_) : std::nullopt) {
    for (const std::string& name : *changed) {
      while (const auto old = tools_of_service_.extract(name)) methods_.erase(old.mapped());
      if (const auto service = catalog_.find_service(name)) add(*service);
    }
  } else {
    methods_.clear();
    tools_of_service_.clear();
    for (const auto& service : catalog_.services()) add(*service);
  }
  generation_ = now;
}

void LongNames::add(const detail::Service& service) {
  for (const detail::ServedMethod& served : service.table().methods()) {
    const std::string& method = served.signature.method;
    if (service.name().size() + 1 + method.size() <= longest_tool_name) continue;
    const std::string name = service.name() + '.' + method;
    const std::string tool = tool_name(name);
    methods_.emplace(tool, name);
    tools_of_service_.emplace(service.name(), tool);
  }
}

}  // namespace byname::mcp
