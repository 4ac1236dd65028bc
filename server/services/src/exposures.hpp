#pragma once

#include <memory>

namespace byname::detail {

class Directory;
class Pipeline;

void expose_health(Pipeline& pipeline, const std::shared_ptr<const Directory>& directory);
void expose_reflection(Pipeline& pipeline, const std::shared_ptr<const Directory>& directory);
void expose_dispatcher(Pipeline& pipeline, const std::shared_ptr<const Directory>& directory);
void expose_objects(Pipeline& pipeline);
/// Only if the explorer is on.
void expose_stats(Pipeline& pipeline);
/// Only if MCP is on.
void expose_mcp(Pipeline& pipeline);

}  // namespace byname::detail
