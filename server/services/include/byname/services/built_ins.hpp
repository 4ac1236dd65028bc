#pragma once

namespace byname::detail {

class Pipeline;

/// Adds the services that every server has, which are ordinary methods in a registry of their own.
void expose_built_ins(Pipeline& pipeline);

}  // namespace byname::detail
