#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <byname/dispatch/catalog.hpp>
#include <byname/dispatch/thread_state.hpp>
#include <byname/reflection/name_hash.hpp>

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

/// The handles that one thread has resolved, kept until the catalog changes. Only names that exist
/// are kept, so its size is bounded by the catalog's.
template <class Kept>
class HandleCache {
 public:
  bool is_current(const Catalog& catalog) const { return catalog.generation() == generation_; }

  /// Forgets everything if `catalog` has changed, and says whether it had.
  bool refresh(const Catalog& catalog) {
    if (is_current(catalog)) return false;
    generation_ = catalog.generation();
    by_name_.clear();
    by_id_.clear();
    return true;
  }

  const std::shared_ptr<Kept>* find(std::string_view name) const { return find_in(by_name_, name); }
  const std::shared_ptr<Kept>* find(std::uint64_t id) const { return find_in(by_id_, id); }

  /// `kept` must keep `binding` alive.
  const std::shared_ptr<Kept>& keep(const Binding& binding, std::shared_ptr<Kept> kept) {
    // A key is a view of its binding's name, so an older entry has to go with its key.
    by_name_.erase(binding.name);
    by_id_[binding.id] = kept;
    return by_name_[binding.name] = std::move(kept);
  }

 private:
  struct NameHash {
    using is_avalanching = void;
    std::size_t operator()(std::string_view name) const { return hash_name(name); }
  };

  struct SameName {
    bool operator()(std::string_view a, std::string_view b) const { return same_name(a, b); }
  };

  template <class Map, class Key>
  static const std::shared_ptr<Kept>* find_in(const Map& map, Key key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : &found->second;
  }

  std::uint64_t generation_ = 0;
  boost::unordered_flat_map<std::string_view, std::shared_ptr<Kept>, NameHash, SameName> by_name_;
  boost::unordered_flat_map<std::uint64_t, std::shared_ptr<Kept>> by_id_;
};

}  // namespace byname::detail
