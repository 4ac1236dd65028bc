#pragma once

#include <byname/call/budget/budget.hpp>
#include <byname/call/origin.hpp>
#include <byname/call/stats.hpp>
#include <byname/dispatch/detail/catalog.hpp>
#include <byname/execution/workers.hpp>
#include <byname/server/options.hpp>

namespace byname {
class Registry;
}

namespace byname::detail {

class AccessLog;
class Gate;
class MethodSeries;
class ObjectTable;
class Signal;

/// What all of a server's lanes share, whatever transport feeds them. Thread-safe. It must outlive
/// its lanes.
class Pipeline {
 public:
  /// Thread counts of 0 in `options` are replaced by the CPUs that the process may use.
  Pipeline(std::shared_ptr<Catalog> catalog, Options options,
           std::shared_ptr<const Authenticator> authenticator = nullptr);
  ~Pipeline();

  const Options& options() const { return options_; }
  const Catalog& catalog() const { return *catalog_; }
  /// Empty at first. It is where the built-in services go.
  Registry& built_ins() { return *built_ins_; }
  const Catalog& built_in_catalog() const;
  /// Null if everyone is anonymous.
  const Authenticator* authenticator() const { return authenticator_.get(); }
  const std::shared_ptr<Workers>& workers() const { return workers_; }
  /// For built-in services and chores, which must not wait while every other worker is blocked.
  const std::shared_ptr<Workers>& own_workers() const { return own_workers_; }
  const std::shared_ptr<Budget>& budget() const { return budget_; }
  ObjectTable& objects() const { return *objects_; }
  /// Null unless calls are logged.
  const AccessLog* access_log() const { return access_log_.get(); }
  /// Of the object that has this `Service::index`.
  Gate& gate(std::uint32_t object_index) const;
  std::size_t calls_at_gates() const;

  /// Among the program's methods, then the built-in ones, whoever may call it. Null if none.
  std::shared_ptr<const Binding> find(std::string_view name) const;
  std::shared_ptr<const Binding> find(std::uint64_t id) const;
  bool is_built_in(const Binding& binding) const;
  /// The refusal of a name, which suggests only what the caller may see.
  Status unknown(std::string_view name, const Caller* caller) const;

  /// False once the server has begun to drain.
  bool ready() const { return ready_; }
  void set_not_ready();
  /// Raises `signal` whenever readiness or the registry changes, until the pointer is dropped.
  std::shared_ptr<void> watch(Signal& signal);

  /// Counters for a new lane, which stay readable for the pipeline's life.
  LaneStats& add_lane_stats();
  void for_each_lane_stats(FunctionRef<void(LaneStats&)> visit) const;
  MethodSeries& method_series() const { return *method_series_; }

 private:
  struct Watchers;

  Options options_;
  std::shared_ptr<Catalog> catalog_;
  std::shared_ptr<const Authenticator> authenticator_;
  std::unique_ptr<const AccessLog> access_log_;
  mutable std::mutex gates_mutex_;
  mutable std::map<std::uint32_t, std::unique_ptr<Gate>> gates_;
  std::shared_ptr<Workers> workers_;
  std::shared_ptr<Workers> own_workers_;
  std::shared_ptr<Budget> budget_ = std::make_shared<Budget>(options_);
  std::shared_ptr<ObjectTable> objects_;
  std::unique_ptr<Registry> built_ins_;
  std::atomic<bool> ready_ = true;
  std::shared_ptr<Watchers> watchers_;
  std::shared_ptr<void> catalog_subscription_;

  mutable std::mutex stats_mutex_;
  std::vector<std::unique_ptr<LaneStats>> lane_stats_;
  std::unique_ptr<MethodSeries> method_series_;
};

}  // namespace byname::detail
