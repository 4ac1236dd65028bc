#include "pipeline/router.hpp"

#include <byname/reflection/names.hpp>

#include "services/built_ins.hpp"

namespace byname::detail {

const std::shared_ptr<Route>& Router::look_up(std::string_view name, std::uint64_t id) {
  static const std::shared_ptr<Route> none;
  kept_.refresh(pipeline_.catalog());
  const auto binding = id != 0 ? pipeline_.find(id) : pipeline_.find(name);
  if (!binding) return none;
  const bool is_health = binding->service.name() == health_service_name;
  auto route = std::make_shared<Route>(binding, stats_for(binding->name), is_health);
  if (const Method& method = binding->method;
      method.concurrent && !method.coroutine && !method.nonblocking) {
    route->gate = &pipeline_.gate(binding->object_index);
  }
  return kept_.keep(*binding, std::move(route));
}

std::shared_ptr<MethodStats> Router::stats_for(const std::string& name) {
  const std::lock_guard lock(stats_.methods_mutex);
  // Each time that the series double, those of withdrawn methods go.
  if (stats_.methods.size() > 2 * series_after_pruning_) {
    std::erase_if(stats_.methods,
                  [this](const auto& entry) { return !pipeline_.find(entry.first); });
    series_after_pruning_ = stats_.methods.size();
  }
  auto& stats = stats_.methods[name];
  if (!stats) stats = std::make_shared<MethodStats>();
  return stats;
}

Status Router::unknown(std::string_view name, std::uint64_t id, const Caller* caller) const {
  if (id == 0) return pipeline_.unknown(name, caller);
  return {Code::unimplemented, "no method" + (name.empty() ? "" : " named " + quoted(name)) +
                                   " has the id " + std::to_string(id) +
                                   "; its signature may have changed, so resolve it again"};
}

}  // namespace byname::detail
