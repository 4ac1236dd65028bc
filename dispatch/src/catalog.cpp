#include <fmt/format.h>

#include <byname/dispatch/catalog.hpp>
#include <byname/reflection/names.hpp>

#include "reaper.hpp"

namespace byname::detail {
namespace {

std::uint64_t next_generation() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

template <class Map, class Key>
typename Map::mapped_type find_or_null(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

}  // namespace

Catalog::Catalog() : generation_(next_generation()) {}

std::shared_ptr<const Binding> Catalog::find(std::string_view name) const {
  const std::shared_lock lock(mutex_);
  return find_or_null(by_name_, name);
}

std::shared_ptr<const Binding> Catalog::find(std::uint64_t id) const {
  const std::shared_lock lock(mutex_);
  return find_or_null(by_id_, id);
}

std::shared_ptr<const Service> Catalog::find_service(std::string_view name) const {
  const std::shared_lock lock(mutex_);
  return find_or_null(services_, name);
}

std::vector<std::shared_ptr<const Service>> Catalog::services() const {
  const std::shared_lock lock(mutex_);
  std::vector<std::shared_ptr<const Service>> all;
  for (const auto& [name, service] : services_) all.push_back(service);
  return all;
}

void Catalog::check_name(const std::string& name, bool replacing) const {
  if (services_.contains(name) != replacing) {
    throw std::invalid_argument(name + (replacing ? ": not exposed, so it cannot be replaced"
                                                  : ": already exposed; use replace to swap it"));
  }
  const auto refuse = [&name](std::string_view other) {
    throw std::invalid_argument(fmt::format(
        "{}: one service's name may not lie under another's, and {} is exposed", name, other));
  };
  for (auto dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    if (services_.contains(name.substr(0, dot))) refuse(name.substr(0, dot));
  }
  const auto below = services_.lower_bound(name + '.');
  if (below != services_.end() && below->first.starts_with(name + '.')) refuse(below->first);
}

void Catalog::add(std::shared_ptr<Service> service, bool replacing) {
  std::unique_lock lock(mutex_);
  check_name(service->name(), replacing);
  for (const auto& binding : service->bindings()) {
    const auto other = find_or_null(by_id_, binding->id);
    if (other != nullptr && other->name != binding->name) {
      throw std::invalid_argument(
          fmt::format("{}: its id is that of {}; rename one", binding->name, other->name));
    }
  }
  std::vector<std::shared_ptr<Service>> removed;
  if (replacing) removed.push_back(unlink(services_.find(service->name())));
  for (const auto& binding : service->bindings()) {
    by_id_[binding->id] = by_name_[binding->name] = {service, binding.get()};
  }
  services_.emplace(service->name(), service);
  commit(lock, std::move(removed));
}

bool Catalog::remove(std::string_view name) {
  std::unique_lock lock(mutex_);
  const auto entry = services_.find(name);
  if (entry == services_.end()) return false;
  commit(lock, {unlink(entry)});
  return true;
}

void Catalog::clear() {
  std::unique_lock lock(mutex_);
  std::vector<std::shared_ptr<Service>> removed;
  while (!services_.empty()) removed.push_back(unlink(services_.begin()));
  commit(lock, std::move(removed));
}

std::shared_ptr<Service> Catalog::unlink(Services::iterator entry) {
  for (const auto& binding : entry->second->bindings()) {
    by_name_.erase(binding->name);
    by_id_.erase(binding->id);
  }
  return std::move(services_.extract(entry).mapped());
}

void Catalog::commit(std::unique_lock<std::shared_mutex>& lock,
                     std::vector<std::shared_ptr<Service>> removed) {
  // Before withdrawing: a call that finds its object gone must then find the successor.
  generation_ = next_generation();
  const auto listeners = listeners_;
  lock.unlock();
  retire(std::move(removed));
  for (const auto& weak : listeners) {
    if (const auto listener = weak.lock()) (*listener)();
  }
}

std::shared_ptr<void> Catalog::on_change(std::function<void()> listener) {
  auto kept = std::make_shared<std::function<void()>>(std::move(listener));
  const std::unique_lock lock(mutex_);
  std::erase_if(listeners_, [](const auto& weak) { return weak.expired(); });
  listeners_.emplace_back(kept);
  return kept;
}

Status unknown_method(std::string_view name,
                      std::span<const std::shared_ptr<const Service>> services,
                      FunctionRef<bool(const Binding&)> visible) {
  std::vector<std::string_view> known;
  for (const auto& service : services) {
    for (const auto& binding : service->bindings()) {
      if (visible(*binding)) known.emplace_back(binding->name);
    }
  }
  return {Code::unimplemented, "unknown method " + quoted(name) + suggestion(name, known)};
}

}  // namespace byname::detail
