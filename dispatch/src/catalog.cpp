#include <fmt/format.h>

#include <byname/dispatch/detail/catalog.hpp>
#include <ranges>

#include "id_index.hpp"
#include "reaper.hpp"

namespace byname::detail {
namespace {

constexpr std::size_t most_remembered_changes = 4096;

std::invalid_argument name_of_class_taken(const std::string& name) {
  return std::invalid_argument(name +
                               ": a class of objects needs a name that no other service has; "
                               "choose one with type.name(...)");
}

std::invalid_argument name_lies_under(std::string_view name, std::string_view other) {
  return std::invalid_argument(fmt::format(
      "{}: one service's name may not lie under another's, and {} is exposed", name, other));
}

}  // namespace

Catalog::Catalog() : reaper_(std::make_shared<Reaper>()), ids_(std::make_unique<IdIndex>()) {}

Catalog::~Catalog() = default;

std::optional<std::vector<std::string>> Catalog::changes_since(std::uint64_t generation) const {
  const std::shared_lock lock(mutex_);
  const std::uint64_t count = generation_ - generation;
  if (count > changes_.size()) return std::nullopt;
  return std::vector(changes_.end() - static_cast<std::ptrdiff_t>(count), changes_.end());
}

std::shared_ptr<const Binding> Catalog::find(std::string_view name) const {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return nullptr;
  const std::shared_lock lock(mutex_);
  const auto entry = services_.find(name.substr(0, dot));
  if (entry == services_.end()) return nullptr;
  const ServedMethod* method = entry->second->table().find(name.substr(dot + 1));
  if (method == nullptr) return nullptr;
  const Binding& binding = entry->second->binding(*method);
  return ids_->enter(binding, *method) ? binding.shared() : nullptr;
}

std::shared_ptr<const Binding> Catalog::find(std::uint64_t id) const {
  const std::shared_lock lock(mutex_);
  const Binding* binding = ids_->find(id);
  return binding != nullptr ? binding->shared() : nullptr;
}

std::shared_ptr<const Service> Catalog::find_service(std::string_view name) const {
  const std::shared_lock lock(mutex_);
  const auto entry = services_.find(name);
  return entry == services_.end() ? nullptr : entry->second;
}

std::vector<std::shared_ptr<const Service>> Catalog::services(std::string_view prefix) const {
  const std::shared_lock lock(mutex_);
  // The prefix may reach into a method's own name.
  if (const std::size_t dot = prefix.rfind('.'); dot != std::string_view::npos) {
    const auto owner = services_.find(prefix.substr(0, dot));
    if (owner != services_.end()) return {owner->second};
  }
  std::vector<std::shared_ptr<const Service>> all;
  for (auto next = services_.lower_bound(prefix);
       next != services_.end() && next->first.starts_with(prefix); ++next) {
    all.push_back(next->second);
  }
  return all;
}

std::shared_ptr<const Service> Catalog::service_after(std::string_view name) const {
  const std::shared_lock lock(mutex_);
  const auto next = services_.upper_bound(name);
  return next == services_.end() ? nullptr : next->second;
}

void Catalog::check_name(const std::string& name, bool replacing) const {
  if (services_.contains(name) != replacing) {
    throw std::invalid_argument(name + (replacing ? ": not exposed, so it cannot be replaced"
                                                  : ": already exposed; use replace to swap it"));
  }
  for (auto dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    if (services_.contains(name.substr(0, dot))) throw name_lies_under(name, name.substr(0, dot));
  }
  const auto below = services_.lower_bound(name + '.');
  if (below != services_.end() && below->first.starts_with(name + '.'))
    throw name_lies_under(name, below->first);
}

std::vector<std::shared_ptr<Service>> Catalog::with_new_classes(
    const std::shared_ptr<Service>& service) const {
  std::vector<std::shared_ptr<Service>> all{service};
  for (std::size_t next = 0; next < all.size(); ++next) {
    for (const ObjectClass* used : all[next]->table().classes()) {
      const auto is_it = [used](const auto& other) {
        return other && other->object_class() == used;
      };
      if (std::ranges::none_of(all, is_it) && !is_it(find_service(used->name()))) {
        all.push_back(Service::of_class(*used));
      }
    }
  }
  return all;
}

/// A class that a plug-in brings again takes the place of its earlier self.
void Catalog::check_class(const ObjectClass& described) const {
  const auto entry = services_.find(described.name());
  const ObjectClass* earlier = entry != services_.end() ? entry->second->object_class() : nullptr;
  const bool replaces = earlier != nullptr && earlier->reference.data().mangled_name ==
                                                  described.reference.data().mangled_name;
  if (entry != services_.end() && !replaces) throw name_of_class_taken(described.name());
  check_name(described.name(), replaces);
}

void Catalog::add(const std::shared_ptr<Service>& service, bool replacing) {
  const auto added = with_new_classes(service);
  for (const auto& one : added) {
    for (const auto& other : added) {
      if (one != other && (other->name() + '.').starts_with(one->name() + '.')) {
        throw one->name() == other->name() ? name_of_class_taken(one->name())
                                           : name_lies_under(other->name(), one->name());
      }
    }
  }
  std::unique_lock lock(mutex_);
  if (const auto entry = services_.find(service->name());
      entry != services_.end() && entry->second->object_class() != nullptr) {
    throw name_of_class_taken(service->name());
  }
  check_name(service->name(), replacing);
  for (const auto& described : added | std::views::drop(1)) check_class(*described->object_class());
  Reaper::Services replaced;
  // Classes first, so that no call makes an object whose methods have yet to come.
  for (const auto& one : added | std::views::reverse) {
    if (const auto entry = services_.find(one->name()); entry != services_.end()) {
      replaced.push_back(unlink(entry));
    }
    link(one);
  }
  lock.unlock();
  tell_listeners();
  for (const auto& old : replaced) reaper_->retire(old);
}

void Catalog::link(const std::shared_ptr<Service>& service) {
  ids_->add(*service);
  by_ending_.insert(service->name());
  by_class_.emplace(&service->table(), service.get());
  method_count_ += service->table().methods().size();
  services_.emplace(service->name(), service);
  record_change(service->name());
}

bool Catalog::remove(std::string_view name) {
  std::unique_lock lock(mutex_);
  const auto entry = services_.find(name);
  if (entry == services_.end() || entry->second->object_class() != nullptr) return false;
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
  ids_->remove(*service);
  by_ending_.erase(service->name());
  by_class_.erase({&service->table(), service.get()});
  service->withdraw();
  method_count_ -= service->table().methods().size();
  methods_withdrawn_ += service->table().methods().size();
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
