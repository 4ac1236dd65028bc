#include <byname/services/built_ins.hpp>

#include "directory.hpp"
#include "exposures.hpp"

namespace byname::detail {

void expose_built_ins(Pipeline& pipeline) {
  const auto directory = std::make_shared<const Directory>(pipeline);
  expose_health(pipeline, directory);
  expose_reflection(pipeline, directory);
  expose_dispatcher(pipeline, directory);
  expose_objects(pipeline);
  expose_stats(pipeline);
  expose_mcp(pipeline);
}

}  // namespace byname::detail
