#pragma once

#include <string_view>

// The services that every server has. They are ordinary methods in a registry of their own.

namespace byname {
class Registry;
}

namespace byname::detail {

class Pipeline;

inline constexpr std::string_view health_service_name = "grpc.health.v1.Health";
inline constexpr std::string_view schema_service_name = "byname.v1.Schema";
inline constexpr std::string_view dispatcher_service_name = "byname.v1.Dispatcher";

void expose_health(Registry& registry, Pipeline& pipeline);
void expose_reflection(Registry& registry, const Pipeline& pipeline);
void expose_dispatcher(Registry& registry, const Pipeline& pipeline);
/// Only if the explorer is on.
void expose_stats(Registry& registry, const Pipeline& pipeline);

inline void expose_built_ins(Registry& registry, Pipeline& pipeline) {
  expose_health(registry, pipeline);
  expose_reflection(registry, pipeline);
  expose_dispatcher(registry, pipeline);
  expose_stats(registry, pipeline);
}

}  // namespace byname::detail
