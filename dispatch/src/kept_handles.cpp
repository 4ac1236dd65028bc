#include "kept_handles.hpp"

namespace byname::detail {
namespace {

struct KeptHandlesOwner {
  HandleCache<const Binding> handles;
  KeptHandlesOwner() { kept_handles = &handles; }
  ~KeptHandlesOwner() { kept_handles = nullptr; }
};

}  // namespace

const Binding* look_up_and_keep(const Catalog& catalog, std::string_view name) {
  static thread_local KeptHandlesOwner owner;
  DispatchMeter meter(thread_state());
  meter.take(Path::lookup);
  owner.handles.refresh(catalog);
  if (const auto binding = catalog.find(name)) return owner.handles.keep(*binding, binding).get();
  meter.take(Path::miss);
  return nullptr;
}

}  // namespace byname::detail
