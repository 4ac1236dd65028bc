#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <byname/net/listener.hpp>
#include <byname/services/metrics/metrics.hpp>
#include <map>
#include <mutex>

#include "metrics/families.hpp"

namespace byname::detail {
namespace {

using prometheus::MetricFamily;
using FamiliesByName = std::map<std::string, MetricFamily>;

struct MetricsSources {
  std::mutex mutex;
  std::map<std::string, const Pipeline*> by_label;
  OccasionalWarning clash;
};

MetricsSources& metrics_sources() {
  static auto& sources = *new MetricsSources();
  return sources;
}

void warn_of_clash(const MetricFamily& family) {
  metrics_sources().clash.give("the program's metric " + family.name +
                               " is left out, since another metric has that name");
}

void label_series(MetricFamily& family, const std::string& server) {
  if (server.empty()) return;
  for (prometheus::ClientMetric& series : family.metric) {
    // As Prometheus itself settles a clash of labels.
    for (auto& label : series.label) {
      if (label.name == "server") label.name = "exported_server";
    }
    series.label.push_back({"server", server});
  }
}

/// Prometheus wants each name once in a scrape, with one type.
void merge_families(FamiliesByName& all, std::vector<MetricFamily> more,
                    const std::string& server) {
  for (MetricFamily& family : more) {
    label_series(family, server);
    const MetricFamily heading{family.name, family.help, family.type, {}};
    MetricFamily& merged = all.try_emplace(family.name, heading).first->second;
    if (merged.type == family.type) {
      std::ranges::move(family.metric, std::back_inserter(merged.metric));
    } else {
      warn_of_clash(family);
    }
  }
}

FamiliesByName own_families(const MetricsSources& sources) {
  FamiliesByName all;
  for (const auto& [label, pipeline] : sources.by_label) {
    const Snapshot now(*pipeline);
    if (all.empty()) merge_families(all, process_families(now), "");
    merge_families(all, server_families(now, *pipeline), label);
  }
  return all;
}

FamiliesByName program_families(const MetricsSources& sources) {
  // A registry that servers share is none's in particular.
  std::map<const prometheus::Registry*, std::string> registries;
  for (const auto& [label, pipeline] : sources.by_label) {
    const auto [entry, is_new] = registries.emplace(pipeline->options().metrics.get(), label);
    if (!is_new) entry->second.clear();
  }
  FamiliesByName all;
  for (const auto& [registry, label] : registries) merge_families(all, registry->Collect(), label);
  return all;
}

}  // namespace

MetricsSource::MetricsSource(const Pipeline& of) : label_(of.options().name) {
  MetricsSources& sources = metrics_sources();
  const std::lock_guard lock(sources.mutex);
  for (int number = 2; !sources.by_label.emplace(label_, &of).second; ++number) {
    label_ = of.options().name + std::to_string(number);
  }
}

MetricsSource::~MetricsSource() {
  MetricsSources& sources = metrics_sources();
  const std::lock_guard lock(sources.mutex);
  sources.by_label.erase(label_);
}

void ensure_metrics_registry(Options& options) {
  if (!options.metrics) options.metrics = std::make_shared<prometheus::Registry>();
}

std::string metrics_text() {
  MetricsSources& sources = metrics_sources();
  const std::lock_guard lock(sources.mutex);
  FamiliesByName by_name = own_families(sources);
  FamiliesByName added = program_families(sources);
  by_name.merge(added);
  for (const auto& [name, left] : added) warn_of_clash(left);
  std::vector<MetricFamily> families;
  for (auto& [name, family] : by_name) families.push_back(std::move(family));
  const prometheus::Serializer& serializer = prometheus::TextSerializer();
  return serializer.Serialize(families);
}

}  // namespace byname::detail
