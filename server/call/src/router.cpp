#include "router.hpp"

#include <byname/call/built_in_names.hpp>
#include <byname/call/method_series.hpp>
#include <byname/reflection/names.hpp>

namespace byname::detail {

const std::shared_ptr<Route>& Router::look_up(std::string_view name, std::uint64_t id) {
  static const std::shared_ptr<Route> none;
  const auto binding = id != 0 ? pipeline_.find(id) : pipeline_.find(name);
  if (!binding) return none;
  const bool is_health = binding->service.name() == health_service_name;
  const bool built_in = pipeline_.is_built_in(*binding);
  if (built_in) kept_built_ins_.insert(binding->name);
  auto route = std::make_shared<Route>(
      binding, pipeline_.method_series().stats_for(binding, built_in, stats_), is_health);
  route->built_in = built_in;
  if (!built_in) route->interceptors = pipeline_.options().interceptors;
  route->reply_size.guess(binding->signature.reply, pipeline_.options().max_message_bytes);
  route->gathered_size.guess(gathered_reply_factor * pipeline_.options().max_message_bytes);
  if (const Method& method = binding->method;
      method.concurrent && !method.coroutine && !method.nonblocking) {
    route->gate = &pipeline_.gate(binding->object_index);
  }
  return kept_.keep(std::move(route));
}

void Router::catch_up() {
  const Catalog& catalog = pipeline_.catalog();
  generation_ = catalog.generation();
  kept_.drop_withdrawn(catalog);
  std::erase_if(kept_built_ins_, [&](const std::string& name) {
    if (!catalog.find(name)) return false;
    kept_.forget(name);
    return true;
  });
}

Status Router::unknown(std::string_view name, std::uint64_t id, const Caller* caller) const {
  if (id == 0) return pipeline_.unknown(name, caller);
  return {Code::unimplemented, "no method" + (name.empty() ? "" : " named " + quoted(name)) +
                                   " has the id " + std::to_string(id) +
                                   "; its signature may have changed, so resolve it again"};
}

}  // namespace byname::detail
