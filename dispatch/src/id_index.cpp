#include "id_index.hpp"

#include <fmt/format.h>

#include <byname/execution/log.hpp>

namespace byname::detail {

void IdIndex::add(const Service& service) {
  const std::lock_guard lock(mutex_);
  incomplete_.insert(&service);
}

void IdIndex::remove(const Service& service) {
  const std::lock_guard lock(mutex_);
  incomplete_.erase(&service);
  if (const auto ids = entered_.find(&service); ids != entered_.end()) {
    for (const std::uint64_t id : ids->second) places_.erase(id);
    entered_.erase(ids);
  }
}

bool IdIndex::enter(const Binding& binding, const ServedMethod& method) {
  const std::lock_guard lock(mutex_);
  return enter(binding.id, {&binding.service, &method});
}

bool IdIndex::enter(std::uint64_t id, Place place) {
  const auto [entry, is_new] = places_.try_emplace(id, place);
  if (is_new) entered_[place.service].push_back(id);
  const Place& owner = entry->second;
  if (owner.service == place.service && owner.method == place.method) return true;
  log(Severity::error,
      fmt::format("{}.{} is not served: its id is that of {}.{}; rename one", place.service->name(),
                  place.method->method.name, owner.service->name(), owner.method->method.name));
  return false;
}

const Binding* IdIndex::find(std::uint64_t id) {
  const std::lock_guard lock(mutex_);
  if (!places_.contains(id) && !incomplete_.empty()) {
    for (const Service* service : incomplete_) {
      for (const ServedMethod& method : service->table().methods()) {
        enter(method.id_in(service->name()), {service, &method});
      }
    }
    // Unlike `clear`, this frees the table, which the next walk would otherwise have to cross.
    incomplete_ = decltype(incomplete_)();
  }
  const auto found = places_.find(id);
  return found == places_.end() ? nullptr : &found->second.service->binding(*found->second.method);
}

}  // namespace byname::detail
