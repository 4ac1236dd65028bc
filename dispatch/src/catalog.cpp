#include <fmt/format.h>

#include <byname/dispatch/catalog.hpp>

#include "reaper.hpp"

namespace byname::detail {
namespace {

constexpr std::size_t most_remembered_changes = 4096;

template <class Map, class Key>
typename Map::mapped_type find_or_null(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

}  // namespace

Catalog::Catalog() : reaper_(std::make_shared<Reaper>()) {}

std::optional<std::vector<std::string>> Catalog::changes_since(std::uint64_t generation) const {
  const std::shared_lock lock(mutex_);
  const std::uint64_t count = generation_ - generation;
  if (count > changes_.size()) return std::nullopt;
  return std::vector(changes_.end() - static_cast<std::ptrdiff_t>(count), changes_.end());
}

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

std::vector<std::shared_ptr<const Service>> Catalog::services(std::string_view prefix) const {
  const std::shared_lock lock(mutex_);
  // The prefix may reach into a method's own name.
  if (const std::size_t dot = prefix.rfind('.'); dot != std::string_view::npos) {
    if (const auto owner = find_or_null(services_, prefix.substr(0, dot))) return {owner};
  }
  std::vector<std::shared_ptr<const Service>> all;
  for (auto next = services_.lower_bound(prefix);
       next != services_.end() && next->first.starts_with(prefix); ++next) {
    all.push_back(next->second);
  }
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

void Catalog::add(const std::shared_ptr<Service>& service, bool replacing) {
  std::unique_lock lock(mutex_);
  check_name(service->name(), replacing);
  for (const auto& binding : service->bindings()) {
    const auto other = find_or_null(by_id_, binding->id);
    if (other != nullptr && other->name != binding->name) {
      throw std::invalid_argument(
          fmt::format("{}: its id is that of {}; rename one", binding->name, other->name));
    }
  }
  const auto replaced = replacing ? unlink(services_.find(service->name())) : nullptr;
  for (const auto& binding : service->bindings()) {
    by_id_[binding->id] = by_name_[binding->name] = {service, binding.get()};
    by_ending_.insert(binding->name);
  }
  services_.emplace(service->name(), service);
  record_change(service->name());
  lock.unlock();
  tell_listeners();
  if (replaced) reaper_->retire(replaced);
}

bool Catalog::remove(std::string_view name) {
  std::unique_lock lock(mutex_);
  const auto entry = services_.find(name);
  if (entry == services_.end()) return false;
  const std::shared_ptr<Service> removed = unlink(entry);
  record_change(removed->name());
  lock.unlock();
  tell_listeners();
  reaper_->retire(removed);
  return true;
}

void Catalog::close() {
  std::unique_lock lock(mutex_);
  Reaper::Services removed;
  while (!services_.empty()) {
    record_change(removed.emplace_back(unlink(services_.begin()))->name());
  }
  lock.unlock();
  tell_listeners();
  reaper_->close(removed);
}

/// Under the lock, so that a call which finds its object withdrawn then finds any successor.
std::shared_ptr<Service> Catalog::unlink(Services::iterator entry) {
  std::shared_ptr<Service> service = std::move(services_.extract(entry).mapped());
  for (const auto& binding : service->bindings()) {
    by_name_.erase(binding->name);
    by_id_.erase(binding->id);
    by_ending_.erase(binding->name);
  }
  service->withdraw();
  methods_withdrawn_ += service->bindings().size();
  return service;
}

void Catalog::record_change(const std::string& name) {
  changes_.push_back(name);
  if (changes_.size() > most_remembered_changes) changes_.pop_front();
  ++generation_;
}

void Catalog::tell_listeners() const {
  std::shared_lock lock(mutex_);
  const auto listeners = listeners_;
  lock.unlock();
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

}  // namespace byname::detail
