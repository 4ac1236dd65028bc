#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <byname/dispatch/detail/catalog.hpp>
#include <byname/memory/thread_state.hpp>
#include <byname/reflection/detail/name_hash.hpp>

namespace byname::detail {

/// Counts one dispatch by its path and times it: always a lookup, and one cached call in 64,
/// because reading the clock twice costs more than a cached dispatch does.
class DispatchMeter {
 public:
  using Clock = std::chrono::steady_clock;

  explicit DispatchMeter(ThreadState& thread) : thread_(thread) {
    if (thread.dispatches[static_cast<std::size_t>(Path::cached)].get() % 64 == 0) {
      start_ = Clock::now();
    }
  }
  DispatchMeter(const DispatchMeter&) = delete;
  DispatchMeter& operator=(const DispatchMeter&) = delete;
  ~DispatchMeter() {
    const auto path = static_cast<std::size_t>(path_);
    if (start_ != Clock::time_point()) thread_.dispatch_time[path].record(net_time_since(start_));
    thread_.count(path_);
  }

  void take(Path path) {
    path_ = path;
    if (start_ == Clock::time_point()) start_ = Clock::now();
  }

 private:
  ThreadState& thread_;
  Path path_ = Path::cached;
  Clock::time_point start_;
};

/// The handles that one thread has resolved, each of which serves until its own object is
/// withdrawn. Only names that exist are kept, so its size is bounded by the catalog's. `Kept` is a
/// `Binding`, or has a pointer to one named `binding`.
template <class Kept>
class HandleCache {
 public:
  const std::shared_ptr<Kept>* find(std::string_view name) const { return find_in(by_name_, name); }
  const std::shared_ptr<Kept>* find(std::uint64_t id) const { return find_in(by_id_, id); }

  const std::shared_ptr<Kept>& keep(std::shared_ptr<Kept> kept) {
    const Binding& binding = binding_of(kept);
    // A key is a view of its binding's name, so an older entry has to go with its key.
    forget(binding.name);
    by_id_[binding.id] = kept;
    return by_name_[binding.name] = std::move(kept);
  }

  void forget(std::string_view name) {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) return;
    by_id_.erase(binding_of(found->second).id);
    by_name_.erase(found);
  }

  /// Drops the handles of withdrawn objects once they could be a quarter of all, so that each
  /// withdrawal pays for a few steps. Returns whether it dropped any.
  bool drop_withdrawn(const Catalog& catalog) {
    const std::uint64_t withdrawn = catalog.methods_withdrawn();
    if (withdrawn - withdrawn_at_last_drop_ <= by_name_.size() / 4) return false;
    withdrawn_at_last_drop_ = withdrawn;
    const auto is_withdrawn = [](const auto& entry) { return !serves(entry.second); };
    erase_if(by_id_, is_withdrawn);
    if (erase_if(by_name_, is_withdrawn) == 0) return false;
    // A walk takes as long as the table is large, however little it holds.
    if (by_name_.size() < by_name_.bucket_count() / 8) {
      by_name_.rehash(0);
      by_id_.rehash(0);
    }
    return true;
  }

 private:
  struct NameHash {
    using is_avalanching = void;
    std::size_t operator()(std::string_view name) const { return hash_name(name); }
  };

  struct SameName {
    bool operator()(std::string_view a, std::string_view b) const { return same_name(a, b); }
  };

  static const Binding& binding_of(const std::shared_ptr<Kept>& kept) {
    if constexpr (std::is_same_v<Kept, const Binding>) {
      return *kept;
    } else {
      return *kept->binding;
    }
  }
  static bool serves(const std::shared_ptr<Kept>& kept) {
    return binding_of(kept).service.exposed();
  }

  template <class Map, class Key>
  static const std::shared_ptr<Kept>* find_in(const Map& map, Key key) {
    const auto found = map.find(key);
    return found == map.end() || !serves(found->second) ? nullptr : &found->second;
  }

  std::uint64_t withdrawn_at_last_drop_ = 0;
  boost::unordered_flat_map<std::string_view, std::shared_ptr<Kept>, NameHash, SameName> by_name_;
  boost::unordered_flat_map<std::uint64_t, std::shared_ptr<Kept>> by_id_;
};

}  // namespace byname::detail
