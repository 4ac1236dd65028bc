#pragma once

#include <byname/call/stats.hpp>
#include <byname/dispatch/detail/catalog.hpp>

namespace byname::detail {

/// A histogram's counts, summed over threads.
struct HistogramTotals {
  std::array<std::int64_t, Histogram::bucket_count> buckets{};
  std::int64_t total_nanos = 0;

  void add(const Histogram& histogram);
};

struct MethodTotals {
  std::array<std::int64_t, code_count> calls{};
  HistogramTotals call_time;
  HistogramTotals invoke_time;
  /// False if /metrics shows its times only as a part of `MethodReadings::other`.
  bool own_histograms = true;
};

struct MethodReadings {
  /// Methods that are exposed, have been called, and are counted by name.
  std::map<std::string, MethodTotals> named;
  /// The calls of all other methods.
  MethodTotals unnamed;
  /// `unnamed`, and the times of the methods that have no histograms of their own.
  MethodTotals other;
};

/// Decides which methods are counted by name, so that metrics stay small however many are served.
/// Places go to the first that are called, and come free when those are withdrawn. Thread-safe.
class MethodSeries {
 public:
  /// Of the program's methods. The few built-in ones always have places.
  static constexpr std::size_t most_named = 1000;
  static constexpr std::size_t most_with_histograms = 64;
  /// The label of the rest. No method has a name without a dot.
  static constexpr std::string_view other_name = "other";

  explicit MethodSeries(const Catalog& catalog) : catalog_(catalog) {}

  /// Where `lane` is to count the method's calls.
  std::shared_ptr<MethodStats> stats_for(const std::shared_ptr<const Binding>& binding,
                                         bool built_in, const LaneStats& lane);
  MethodReadings read();

 private:
  struct Series {
    std::shared_ptr<const Binding> binding;
    bool built_in = false;
    bool own_histograms = false;
    std::map<const LaneStats*, std::shared_ptr<MethodStats>> by_lane;

    void add_calls_to(MethodTotals& totals) const;
    void add_times_to(MethodTotals& totals) const;
  };

  Series& series_for(const std::shared_ptr<const Binding>& binding, bool built_in);
  void drop_withdrawn();

  const Catalog& catalog_;
  std::mutex mutex_;
  std::map<std::string, Series> named_;
  Series unnamed_;
  /// What withdrawn methods had added to `other`, whose counts must never fall.
  MethodTotals withdrawn_times_;
  std::size_t names_used_ = 0;
  std::size_t histograms_used_ = 0;
  std::uint64_t withdrawn_at_last_drop_ = 0;
};

}  // namespace byname::detail
