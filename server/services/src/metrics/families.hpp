#pragma once

#include <prometheus/metric_family.h>

#include "metrics/snapshot.hpp"

namespace byname::detail {

/// byname's own metrics: those of one server, and those that all in the process share.
std::vector<prometheus::MetricFamily> server_families(const Snapshot& now,
                                                      const Pipeline& pipeline);
std::vector<prometheus::MetricFamily> process_families(const Snapshot& now);

}  // namespace byname::detail
