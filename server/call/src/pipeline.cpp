#include <byname/call/method_series.hpp>
#include <byname/call/objects/object_table.hpp>
#include <byname/call/pipeline.hpp>
#include <byname/call/strand.hpp>
#include <byname/dispatch/registry.hpp>
#include <byname/execution/process_limits.hpp>
#include <byname/net/inbox.hpp>
#include <set>

#include "access_log.hpp"
#include "gate.hpp"

namespace byname::detail {
namespace {

Options with_thread_counts(Options options) {
  const std::size_t cpus = usable_cpus();
  if (options.io_threads == 0) options.io_threads = cpus;
  if (options.worker_threads == 0) {
    options.worker_threads = std::clamp<std::size_t>(options.max_worker_threads, 1, cpus);
  }
  return options;
}

}  // namespace

struct Pipeline::Watchers {
  std::mutex mutex;
  std::set<Signal*> signals;

  void raise_all() {
    std::vector<Step*> woken;
    {
      const std::lock_guard lock(mutex);
      for (Signal* signal : signals) woken.push_back(signal->take());
    }
    // Outside the lock, because a step may run at once and stop watching.
    for (Step* step : woken) {
      if (step != nullptr) step->post();
    }
  }
};

Pipeline::Pipeline(std::shared_ptr<Catalog> catalog, Options options,
                   std::shared_ptr<const Authenticator> authenticator)
    : options_(with_thread_counts(std::move(options))),
      catalog_(std::move(catalog)),
      authenticator_(std::move(authenticator)),
      access_log_(options_.access_log ? std::make_unique<AccessLog>(options_) : nullptr),
      workers_(std::make_shared<Workers>(options_.worker_threads, options_.max_worker_threads,
                                         &Inbox::wake_waiting_loops)),
      own_workers_(std::make_shared<Workers>(1, options_.max_worker_threads)),
      objects_(std::make_shared<ObjectTable>(options_, workers_)),
      built_ins_(std::make_unique<Registry>()),
      watchers_(std::make_shared<Watchers>()),
      catalog_subscription_(catalog_->on_change([watchers = watchers_] { watchers->raise_all(); })),
      method_series_(std::make_unique<MethodSeries>(*catalog_)) {}

Pipeline::~Pipeline() { objects_->close(Clock::time_point::max()); }

const Catalog& Pipeline::built_in_catalog() const { return *catalog_of(*built_ins_); }

Gate& Pipeline::gate(std::uint32_t object_index) const {
  const std::size_t threads = std::max(options_.worker_threads, options_.max_worker_threads);
  const std::lock_guard lock(gates_mutex_);
  auto& gate = gates_[object_index];
  if (!gate) gate = std::make_unique<Gate>(threads - threads / 8);
  return *gate;
}

std::size_t Pipeline::calls_at_gates() const {
  const std::lock_guard lock(gates_mutex_);
  std::size_t calls = 0;
  for (const auto& [index, gate] : gates_) calls += gate->depth();
  return calls;
}

std::shared_ptr<const Binding> Pipeline::find(std::string_view name) const {
  const auto own = catalog_->find(name);
  return own ? own : built_in_catalog().find(name);
}

std::shared_ptr<const Binding> Pipeline::find(std::uint64_t id) const {
  const auto own = catalog_->find(id);
  return own ? own : built_in_catalog().find(id);
}

bool Pipeline::is_built_in(const Binding& binding) const {
  return built_in_catalog().find(binding.id).get() == &binding;
}

Status Pipeline::unknown(std::string_view name, const Caller* caller) const {
  return unknown_method(name, {catalog_.get(), &built_in_catalog()},
                        [caller](const Binding& binding) { return binding.allows(caller); });
}

void Pipeline::set_not_ready() {
  ready_ = false;
  watchers_->raise_all();
}

std::shared_ptr<void> Pipeline::watch(Signal& signal) {
  const std::lock_guard lock(watchers_->mutex);
  watchers_->signals.insert(&signal);
  return {&signal, [watchers = watchers_](Signal* finished) {
            const std::lock_guard lock(watchers->mutex);
            watchers->signals.erase(finished);
          }};
}

LaneStats& Pipeline::add_lane_stats() {
  const std::lock_guard lock(stats_mutex_);
  return *lane_stats_.emplace_back(std::make_unique<LaneStats>());
}

void Pipeline::for_each_lane_stats(FunctionRef<void(LaneStats&)> visit) const {
  const std::lock_guard lock(stats_mutex_);
  for (const auto& stats : lane_stats_) visit(*stats);
}

}  // namespace byname::detail
