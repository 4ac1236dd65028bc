#include <byname/dispatch/handle_cache.hpp>
#include <byname/dispatch/local_call.hpp>

namespace byname::detail {
namespace {

/// Null until this thread first looks a name up. Reading it needs no guard, as its owner would.
constinit thread_local HandleCache<const Binding>* kept_handles = nullptr;

struct KeptHandlesOwner {
  HandleCache<const Binding> handles;
  KeptHandlesOwner() { kept_handles = &handles; }
  ~KeptHandlesOwner() { kept_handles = nullptr; }
};

[[gnu::noinline]] const Binding* look_up_and_keep(const Catalog& catalog, std::string_view name) {
  static thread_local KeptHandlesOwner owner;
  DispatchMeter meter(thread_state());
  meter.take(Path::lookup);
  owner.handles.refresh(catalog);
  if (const auto binding = catalog.find(name)) return owner.handles.keep(*binding, binding).get();
  meter.take(Path::miss);
  return nullptr;
}

}  // namespace

[[gnu::flatten]] const Binding* find_kept(const Catalog& catalog, std::string_view name) {
  ThreadState* thread = current_thread_state;
  if (thread != nullptr && kept_handles != nullptr && kept_handles->is_current(catalog))
      [[likely]] {
    if (const auto* found = kept_handles->find(name)) [[likely]] {
      thread->count(Path::cached);
      return found->get();
    }
  }
  return look_up_and_keep(catalog, name);
}

}  // namespace byname::detail
