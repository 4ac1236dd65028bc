#include <algorithm>
#include <byname/dispatch/detail/handle_cache.hpp>
#include <byname/dispatch/detail/local_call.hpp>
#include <byname/memory/lifetimes.hpp>

namespace byname::detail {

constinit thread_local decltype(recent_methods) recent_methods{};

namespace {

/// One thread's handles for one catalog. It owns what `recent_methods` points at.
struct KeptHandles : HandleCache<const Binding> {
  explicit KeptHandles(const Catalog& of) : catalog(&of), alive(of.weak_from_this()) {}
  ~KeptHandles() { recent_methods = {}; }

  const Catalog* catalog;
  /// It also keeps another catalog from getting the same address.
  std::weak_ptr<const Catalog> alive;
};

/// The one that was used last comes first.
using KeptCatalogs = std::vector<std::unique_ptr<KeptHandles>>;
constexpr std::size_t most_kept_catalogs = 16;
constinit thread_local KeptCatalogs* kept_catalogs = nullptr;

void forget_kept_handles() { delete std::exchange(kept_catalogs, nullptr); }

[[gnu::noinline]] KeptHandles& switch_to(const Catalog& catalog) {
  catalog.made_by.check();
  if (kept_catalogs == nullptr) {
    kept_catalogs = new KeptCatalogs();
    at_thread_exit<&forget_kept_handles>();
  }
  KeptCatalogs& all = *kept_catalogs;
  std::erase_if(all, [](const auto& kept) { return kept->alive.expired(); });
  auto found = std::ranges::find(all, &catalog, &KeptHandles::catalog);
  if (found == all.end()) {
    if (all.size() == most_kept_catalogs) all.pop_back();
    found = all.insert(all.end(), std::make_unique<KeptHandles>(catalog));
  }
  std::rotate(all.begin(), found, found + 1);
  return *all.front();
}

KeptHandles& handles_for(const Catalog& catalog) {
  const bool used_last = kept_catalogs != nullptr && kept_catalogs->front()->catalog == &catalog;
  return used_last ? *kept_catalogs->front() : switch_to(catalog);
}

}  // namespace

const Binding* find_kept(const Catalog& catalog, std::string_view name) {
  KeptHandles& kept = handles_for(catalog);
  RecentMethod& recent = recent_method(name);
  const auto* found = kept.find(name);
  if (found != nullptr) {
    thread_state().count(Path::cached);
  } else {
    DispatchMeter meter(thread_state());
    meter.take(Path::lookup);
    const auto binding = catalog.find(name);
    recent = {};
    // Only now, since `name` may be that of a handle which this drops.
    if (kept.drop_withdrawn(catalog)) recent_methods = {};
    if (!binding) {
      meter.take(Path::miss);
      return nullptr;
    }
    found = &kept.keep(binding);
  }
  recent = {&catalog, found->get(), (*found)->name};
  return found->get();
}

}  // namespace byname::detail
