#pragma once

#include <byname/dispatch/binding.hpp>
#include <map>
#include <shared_mutex>
#include <unordered_map>

namespace byname::detail {

/// A registry's contents, shared with its handles and servers. Thread-safe.
class Catalog {
 public:
  Catalog();

  /// Changes with every change of contents. No two catalogs ever show the same number.
  std::uint64_t generation() const { return generation_.load(std::memory_order_acquire); }

  std::shared_ptr<const Binding> find(std::string_view name) const;
  std::shared_ptr<const Binding> find(std::uint64_t id) const;
  /// In name order.
  std::vector<std::shared_ptr<const Service>> services() const;
  std::shared_ptr<const Service> find_service(std::string_view name) const;

  /// Throws `std::invalid_argument` if the name is taken or, when `replacing`, if it is not.
  void add(std::shared_ptr<Service> service, bool replacing);
  bool remove(std::string_view name);
  void clear();

  /// Calls `listener` after each change, for as long as the returned pointer is kept.
  std::shared_ptr<void> on_change(std::function<void()> listener);

 private:
  using Services = std::map<std::string, std::shared_ptr<Service>, std::less<>>;

  void check_name(const std::string& name, bool replacing) const;
  std::shared_ptr<Service> unlink(Services::iterator entry);
  void commit(std::unique_lock<std::shared_mutex>& lock,
              std::vector<std::shared_ptr<Service>> removed);

  std::atomic<std::uint64_t> generation_;
  mutable std::shared_mutex mutex_;
  Services services_;
  std::unordered_map<std::string_view, std::shared_ptr<const Binding>> by_name_;
  std::unordered_map<std::uint64_t, std::shared_ptr<const Binding>> by_id_;
  std::vector<std::weak_ptr<std::function<void()>>> listeners_;
};

/// UNIMPLEMENTED, suggesting the nearest method among `services` that passes `visible`.
Status unknown_method(std::string_view name,
                      std::span<const std::shared_ptr<const Service>> services,
                      FunctionRef<bool(const Binding&)> visible);

}  // namespace byname::detail
