#include "method_cache.hpp"

#include <byname/client/detail/remote_types.hpp>

namespace byname::detail::remote {
namespace {

/// How many names a client keeps resolved, and for how many more it remembers what positions meant.
constexpr std::size_t most_resolved = 4096;
constexpr std::size_t most_lapsed = 65'536;

/// Whether the arguments that go by position can still go to the parameters in `positions`.
bool still_has(const v1::MethodInfo& method, const Usage& usage,
               const std::vector<std::string>& positions) {
  for (std::size_t i = 0; i < usage.arguments.size() && usage.arguments[i].name.empty(); ++i) {
    if (i >= positions.size() ||
        v1::find_field(method.types[method.request_type], positions[i]) == nullptr) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::shared_ptr<Target> own_target(v1::MethodInfo method, Usage usage) {
  std::vector<std::string> positions = parameter_names(method);
  return std::make_shared<Target>(std::move(method), std::move(usage), std::move(positions),
                                  /*by_id=*/true);
}

std::shared_ptr<Target> MethodCache::kept(std::string_view name,
                                          FunctionRef<bool(const Usage&)> is_it) const {
  const auto known = known_.find(name);
  if (known == known_.end()) return nullptr;
  for (const std::shared_ptr<Target>& target : known->second.targets) {
    if (is_it(target->usage())) return target;
  }
  return nullptr;
}

std::shared_ptr<Target> MethodCache::find(std::string_view name,
                                          FunctionRef<bool(const Usage&)> is_it) const {
  const std::lock_guard lock(mutex_);
  return kept(name, is_it);
}

std::shared_ptr<Target> MethodCache::add(std::string_view name, v1::MethodInfo method,
                                         Usage usage) {
  const std::lock_guard lock(mutex_);
  if (auto target = kept(name, [&](const Usage& other) { return other == usage; })) return target;

  // `f(1, 2)` and `f(1L, 2L)` reach the same parameters, even if these have since changed places.
  const auto known = known_.find(name);
  std::vector<std::string> positions =
      known != known_.end() && still_has(method, usage, known->second.positions)
          ? known->second.positions
          : parameter_names(method);
  // JSON names its own arguments, and the server checks them.
  const bool by_id = !usage.in_json();
  auto target = std::make_shared<Target>(std::move(method), std::move(usage), positions, by_id);
  keep(name, std::move(positions), target);
  return target;
}

void MethodCache::keep(std::string_view name, std::vector<std::string> positions,
                       std::shared_ptr<Target> target) {
  const auto [entry, is_new] = known_.try_emplace(std::string(name));
  Known& known = entry->second;
  if (!is_new) (known.targets.empty() ? lapsed_ : resolved_).erase(known.place);
  known.place = resolved_.emplace(resolved_.end(), entry->first);
  known.positions = std::move(positions);
  known.targets.push_back(std::move(target));
  if (resolved_.size() > most_resolved) {
    known_.find(resolved_.front())->second.targets.clear();
    lapsed_.splice(lapsed_.end(), resolved_, resolved_.begin());
  }
  if (lapsed_.size() > most_lapsed) {
    known_.erase(known_.find(lapsed_.front()));
    lapsed_.pop_front();
  }
}

}  // namespace byname::detail::remote
