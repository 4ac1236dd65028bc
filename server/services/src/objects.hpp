#pragma once

namespace byname::detail {

class Pipeline;

void expose_objects(Pipeline& pipeline);

}  // namespace byname::detail
