#include <byname/call/method_series.hpp>

namespace byname::detail {

void HistogramTotals::add(const Histogram& histogram) {
  add_each(buckets, histogram.buckets);
  total_nanos += histogram.total_nanos.get();
}

void MethodSeries::Series::add_calls_to(MethodTotals& totals) const {
  for (const auto& [lane, stats] : by_lane) add_each(totals.calls, stats->calls);
}

void MethodSeries::Series::add_times_to(MethodTotals& totals) const {
  for (const auto& [lane, stats] : by_lane) {
    totals.call_time.add(stats->call_time);
    totals.invoke_time.add(stats->invoke_time);
  }
}

std::shared_ptr<MethodStats> MethodSeries::stats_for(const std::shared_ptr<const Binding>& binding,
                                                     bool built_in, const LaneStats& lane) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<MethodStats>& stats = series_for(binding, built_in).by_lane[&lane];
  if (!stats) stats = std::make_shared<MethodStats>();
  return stats;
}

MethodSeries::Series& MethodSeries::series_for(const std::shared_ptr<const Binding>& binding,
                                               bool built_in) {
  if (const auto found = named_.find(binding->name); found != named_.end()) return found->second;
  if (built_in) return named_[binding->name] = {binding, true, true, {}};
  if (histograms_used_ == most_with_histograms || names_used_ == most_named) drop_withdrawn();
  if (names_used_ == most_named) return unnamed_;
  const bool own_histograms = histograms_used_ < most_with_histograms;
  ++names_used_;
  if (own_histograms) ++histograms_used_;
  return named_[binding->name] = {binding, false, own_histograms, {}};
}

void MethodSeries::drop_withdrawn() {
  const std::uint64_t withdrawn = catalog_.methods_withdrawn();
  if (std::exchange(withdrawn_at_last_drop_, withdrawn) == withdrawn) return;
  for (auto next = named_.begin(); next != named_.end();) {
    Series& series = next->second;
    // A method that was replaced keeps its series.
    if (!series.binding->service.exposed()) series.binding = catalog_.find(next->first);
    if (series.binding) {
      ++next;
      continue;
    }
    --names_used_;
    if (series.own_histograms) {
      --histograms_used_;
    } else {
      series.add_times_to(withdrawn_times_);
    }
    next = named_.erase(next);
  }
}

MethodReadings MethodSeries::read() {
  MethodReadings readings;
  // Copied, so that no lane waits while the figures are summed.
  std::unique_lock lock(mutex_);
  drop_withdrawn();
  const std::map<std::string, Series> named = named_;
  const Series unnamed = unnamed_;
  readings.other = withdrawn_times_;
  lock.unlock();

  for (MethodTotals* totals : {&readings.unnamed, &readings.other}) {
    unnamed.add_calls_to(*totals);
    unnamed.add_times_to(*totals);
  }
  for (const auto& [name, series] : named) {
    MethodTotals& totals = readings.named[name];
    totals.own_histograms = series.own_histograms;
    series.add_calls_to(totals);
    series.add_times_to(totals);
    if (!series.own_histograms) series.add_times_to(readings.other);
  }
  return readings;
}

}  // namespace byname::detail
