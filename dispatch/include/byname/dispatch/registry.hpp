#pragma once

#include <byname/dispatch/handle.hpp>
#include <byname/reflection/object.hpp>

namespace byname {

class Registry;

namespace detail {
const std::shared_ptr<Catalog>& catalog_of(const Registry& registry);
}

/// An object to expose: a `shared_ptr`, or a function that returns one. The function runs on the
/// first call, once however many race; if it throws, that call fails and the next tries again.
template <class T>
class Exposed {
 public:
  template <class Derived>
    requires std::is_convertible_v<Derived*, T*>
  Exposed(const std::shared_ptr<Derived>& object) : instance_(locate(object)) {}
  template <class Factory>
    requires std::is_invocable_r_v<std::shared_ptr<T>, Factory&>
  Exposed(Factory factory) {
    instance_.factory = [factory = std::move(factory)]() mutable { return locate(factory()); };
  }

 private:
  friend class Registry;

  template <class Derived>
  static detail::Instance locate(const std::shared_ptr<Derived>& object) {
    const void* whole = object.get();
    if constexpr (std::is_polymorphic_v<Derived>) whole = dynamic_cast<const void*>(object.get());
    return {std::const_pointer_cast<std::remove_const_t<T>>(std::shared_ptr<T>(object)), nullptr,
            whole, sizeof(Derived)};
  }
  /// For what only converts to a `shared_ptr`, as a `unique_ptr` does.
  static detail::Instance locate(const std::shared_ptr<T>& object) { return locate<T>(object); }

  detail::Instance instance_;
};

/// Names for objects. Thread-safe: it may change while servers use it.
class Registry {
 public:
  Registry();
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;
  /// Withdraws everything, and waits for the turn to destroy each object that has no call in
  /// flight. It calls no `Turn::on` executor, whose loop may have gone.
  ~Registry();

  /// Serves `object` as `name`, such as "shop.Inventory". Throws `std::invalid_argument`, and
  /// changes nothing, for a mistake in the name or in any method.
  template <class T>
  void expose(std::string name, std::type_identity_t<Exposed<T>> object, const Class<T>& methods,
              const std::optional<Turn>& turn = {}) {
    add(std::move(name), std::move(object.instance_), methods, turn, false);
  }
  void expose(std::string name, const Functions& functions, const std::optional<Turn>& turn = {});

  /// Swaps the object behind an exposed name in one step. Calls in flight finish on the old one.
  template <class T>
  void replace(std::string name, std::type_identity_t<Exposed<T>> object, const Class<T>& methods,
               const std::optional<Turn>& turn = {}) {
    add(std::move(name), std::move(object.instance_), methods, turn, true);
  }
  void replace(std::string name, const Functions& functions, const std::optional<Turn>& turn = {});

  /// Removes the name, if it is exposed, without waiting for its calls or its turn. The registry
  /// lets go of the object when its last call has finished, and has the turn as it does so.
  bool withdraw(std::string_view name);

  /// Looks up a method, such as "shop.Inventory.find". Throws `Error` if there is none, or if
  /// `caller` is given and lacks its role.
  Handle resolve(std::string_view name, const Caller* caller = nullptr) const;
  /// `Handle::call` by name, through the handles that this thread keeps.
  Status call(std::string_view name, std::span<const Value> arguments, Value result = {}) const;
  template <std::size_t count>
  [[gnu::always_inline]] Status call(std::string_view name, const Value (&arguments)[count],
                                     Value result = {}) const {
    detail::ThreadState& thread = detail::thread_state();
    const detail::Binding* binding = detail::find_recent(thread, *catalog_, name);
    if (binding == nullptr) [[unlikely]] {
      return no_such_method(name, nullptr);
    }
    return detail::call_in_place(thread, *binding, arguments, std::make_index_sequence<count>(),
                                 result,
                                 [this, binding](std::span<const Value> values, Value into) {
                                   return call_slowly(*binding, values, into);
                                 });
  }

 private:
  friend const std::shared_ptr<detail::Catalog>& detail::catalog_of(const Registry& registry);

  Status call_slowly(const detail::Binding& binding, std::span<const Value> arguments,
                     Value result) const;
  Status no_such_method(std::string_view name, const Caller* caller) const;
  void add(std::string name, detail::Instance instance, const ClassInfo& methods,
           const std::optional<Turn>& turn, bool replacing);

  std::shared_ptr<detail::Catalog> catalog_;
};

}  // namespace byname
