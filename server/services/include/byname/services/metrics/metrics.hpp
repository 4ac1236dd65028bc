#pragma once

#include <string>

namespace byname::detail {

class Pipeline;

/// Every metric, in Prometheus's text format.
std::string metrics_text(const Pipeline& pipeline);

}  // namespace byname::detail
