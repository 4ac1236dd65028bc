#pragma once

#include <byname/call/pipeline.hpp>
#include <byname/call/route.hpp>
#include <byname/dispatch/detail/handle_cache.hpp>

namespace byname::detail {

/// From a name or an id to a route, for one lane: a kept one, or else one lookup.
class Router {
 public:
  Router(const Pipeline& pipeline, LaneStats& stats) : pipeline_(pipeline), stats_(stats) {}

  /// By id if it is not 0. Null if there is no such method. Valid until the next call.
  const std::shared_ptr<Route>& find(std::string_view name, std::uint64_t id,
                                     DispatchMeter& meter) {
    if (pipeline_.catalog().generation() != generation_) [[unlikely]] {
      catch_up();
    }
    if (const auto* route = id != 0 ? kept_.find(id) : kept_.find(name)) [[likely]] {
      return *route;
    }
    meter.take(Path::lookup);
    return look_up(name, id);
  }

  /// The refusal for a method that does not exist, or that the caller may not know of.
  Status unknown(std::string_view name, std::uint64_t id, const Caller* caller) const;

 private:
  const std::shared_ptr<Route>& look_up(std::string_view name, std::uint64_t id);
  void catch_up();

  const Pipeline& pipeline_;
  LaneStats& stats_;
  HandleCache<Route> kept_;
  std::uint64_t generation_ = 0;
  /// A program may take these names over without anything being withdrawn.
  std::set<std::string> kept_built_ins_;
};

}  // namespace byname::detail
