#include <byname/dispatch/handle_cache.hpp>
#include <byname/dispatch/local_call.hpp>

namespace byname::detail {
namespace {

/// It owns what `recent_methods` points at.
struct KeptHandles : HandleCache<const Binding> {
  ~KeptHandles() { recent_methods = {}; }
};

}  // namespace

const Binding* find_kept(const Catalog& catalog, std::string_view name) {
  static thread_local KeptHandles kept;
  const auto* found = kept.is_current(catalog) ? kept.find(name) : nullptr;
  if (found != nullptr) {
    thread_state().count(Path::cached);
  } else {
    DispatchMeter meter(thread_state());
    meter.take(Path::lookup);
    if (kept.refresh(catalog)) recent_methods = {};
    const auto binding = catalog.find(name);
    if (!binding) return meter.take(Path::miss), nullptr;
    found = &kept.keep(*binding, binding);
  }
  recent_method(name) = {&catalog, found->get(), (*found)->name};
  return found->get();
}

}  // namespace byname::detail
