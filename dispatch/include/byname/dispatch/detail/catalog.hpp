#pragma once

#include <byname/dispatch/detail/binding.hpp>
#include <deque>
#include <map>
#include <set>
#include <shared_mutex>

namespace byname::detail {

class IdIndex;
class Reaper;

/// A registry's contents, shared with its handles and servers. Thread-safe.
class Catalog : public std::enable_shared_from_this<Catalog> {
 public:
  using Bindings = std::vector<std::shared_ptr<const Binding>>;
  using Filter = FunctionRef<bool(const Binding&)>;

  Catalog();
  ~Catalog();

  /// Check it wherever the program hands byname a registry or a handle.
  const CopyMark made_by;

  /// How many times a service has been exposed, replaced or withdrawn.
  std::uint64_t generation() const { return generation_.load(std::memory_order_acquire); }
  /// How many methods have been withdrawn or replaced.
  std::uint64_t methods_withdrawn() const { return methods_withdrawn_; }
  /// The names of the services that have changed since then; nothing if that is too long ago.
  std::optional<std::vector<std::string>> changes_since(std::uint64_t generation) const;

  std::shared_ptr<const Binding> find(std::string_view name) const;
  std::shared_ptr<const Binding> find(std::uint64_t id) const;
  /// In name order: those that could have a method whose full name begins with `prefix`.
  std::vector<std::shared_ptr<const Service>> services(std::string_view prefix = {}) const;
  std::shared_ptr<const Service> find_service(std::string_view name) const;
  /// The first in name order that comes after `name`; null if there is none.
  std::shared_ptr<const Service> service_after(std::string_view name) const;
  /// Some of the `visible` methods, among which are those most like `name`. The time that it takes
  /// does not grow with the number of objects.
  Bindings methods_like(std::string_view name, Filter visible) const;

  /// Throws `std::invalid_argument` if the name is taken or, when `replacing`, if it is not. The
  /// classes of its objects are added too, and stay.
  void add(const std::shared_ptr<Service>& service, bool replacing);
  bool remove(std::string_view name);
  /// Removes everything, for the registry's destructor.
  void close();

  /// Calls `listener` after each change, for as long as the returned pointer is kept.
  std::shared_ptr<void> on_change(std::function<void()> listener);

 private:
  /// Keys are views of the services' own names.
  using Services = std::map<std::string_view, std::shared_ptr<Service>>;
  /// Compares names from their last letters, ignoring case.
  struct ByEnding {
    bool operator()(std::string_view a, std::string_view b) const;
  };

  void check_name(const std::string& name, bool replacing) const;
  void check_class(const ObjectClass& described) const;
  /// `service`, and then a service for each class that it leads to and that has none yet.
  std::vector<std::shared_ptr<Service>> with_new_classes(
      const std::shared_ptr<Service>& service) const;
  void link(const std::shared_ptr<Service>& service);
  std::shared_ptr<Service> unlink(Services::iterator entry);
  void record_change(const std::string& name);
  void tell_listeners() const;

  std::atomic<std::uint64_t> generation_ = 0;
  std::atomic<std::uint64_t> methods_withdrawn_ = 0;
  const std::shared_ptr<Reaper> reaper_;
  mutable std::shared_mutex mutex_;
  Services services_;
  const std::unique_ptr<IdIndex> ids_;
  /// The services in two more orders, for suggestions.
  std::set<std::string_view, ByEnding> by_ending_;
  std::set<std::pair<const MethodTable*, const Service*>> by_class_;
  std::size_t method_count_ = 0;
  /// The service of each of the last generations.
  std::deque<std::string> changes_;
  std::vector<std::weak_ptr<std::function<void()>>> listeners_;
};

/// UNIMPLEMENTED, suggesting the nearest method in `catalogs` that passes `visible`.
Status unknown_method(std::string_view name, std::initializer_list<const Catalog*> catalogs,
                      Catalog::Filter visible);

}  // namespace byname::detail
