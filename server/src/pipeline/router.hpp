#pragma once

#include <byname/dispatch/handle_cache.hpp>

#include "pipeline/pipeline.hpp"
#include "pipeline/route.hpp"

namespace byname::detail {

/// From a name or an id to a route, for one lane: a kept one, or else one lookup.
class Router {
 public:
  Router(const Pipeline& pipeline, LaneStats& stats) : pipeline_(pipeline), stats_(stats) {}

  /// By id if it is not 0. Null if there is no such method. Valid until the next call.
  const std::shared_ptr<Route>& find(std::string_view name, std::uint64_t id,
                                     DispatchMeter& meter) {
    if (kept_.is_current(pipeline_.catalog())) [[likely]] {
      if (const auto* route = id != 0 ? kept_.find(id) : kept_.find(name)) return *route;
    }
    meter.take(Path::lookup);
    return look_up(name, id);
  }

  /// The refusal for a method that does not exist, or that the caller may not know of.
  Status unknown(std::string_view name, std::uint64_t id, const Caller* caller) const;

 private:
  const std::shared_ptr<Route>& look_up(std::string_view name, std::uint64_t id);
  std::shared_ptr<MethodStats> stats_for(const std::string& name);

  const Pipeline& pipeline_;
  LaneStats& stats_;
  HandleCache<Route> kept_;
  std::size_t series_after_pruning_ = 0;
};

}  // namespace byname::detail
