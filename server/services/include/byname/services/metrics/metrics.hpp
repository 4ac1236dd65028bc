#pragma once

#include <string>

namespace byname {
struct Options;
}

namespace byname::detail {

class Pipeline;

/// Puts a server's metrics into the process's, for its own lifetime.
class MetricsSource {
 public:
  explicit MetricsSource(const Pipeline& of);
  MetricsSource(const MetricsSource&) = delete;
  MetricsSource& operator=(const MetricsSource&) = delete;
  /// Waits for a scrape that is under way.
  ~MetricsSource();

 private:
  /// Its `server` label, which no other source has. The first with no name has none.
  std::string label_;
};

/// Makes `Options::metrics` if the program gave none.
void ensure_metrics_registry(Options& options);

/// Every metric of the process, its servers and their programs, in Prometheus's text format.
std::string metrics_text();

}  // namespace byname::detail
