#pragma once

namespace byname::detail {

/// What Prometheus's standard process metrics report.
struct ProcessFigures {
  double cpu_seconds = 0;
  double start_time_seconds = 0;
  double resident_bytes = 0;
  double threads = 0;
  double open_descriptors = 0;
  double max_descriptors = 0;

  static ProcessFigures read();
};

}  // namespace byname::detail
