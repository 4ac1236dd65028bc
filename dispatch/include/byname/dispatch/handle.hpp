#pragma once

#include <byname/dispatch/detail/local_call.hpp>
#include <byname/reflection/detail/local_thunk.hpp>

namespace byname {

template <class Function>
class TypedHandle;

/// A method, looked up once. Threads may share it. It keeps no object alive: it follows a `replace`
/// that keeps the signature, and fails with UNIMPLEMENTED once the method is gone. Methods that
/// stream, and coroutines, are called only through a server.
class Handle {
 public:
  const Signature& signature() const { return binding_->signature; }
  std::uint64_t id() const { return binding_->id; }

  /// Calls on this thread, with the object's turn unless the method is concurrent. Each value has
  /// exactly its parameter's type, and outputs and `result` are settable. An empty or missing value
  /// leaves an argument out, or discards the result.
  Status call(std::span<const Value> arguments, Value result = {}) const;
  /// The same for a braced list, which is quicker.
  template <std::size_t count>
  [[gnu::always_inline]] Status call(const Value (&arguments)[count], Value result = {}) const {
    detail::ThreadState& thread = detail::thread_state();
    thread.count(detail::Path::cached);
    return detail::call_in_place(
        thread, *binding_, arguments, std::make_index_sequence<count>(), result,
        [this](std::span<const Value> values, Value into) { return call_slowly(values, into); });
  }

  /// A typed callable, such as `as<std::int64_t(std::int64_t, std::int64_t)>()`. Throws `Error` if
  /// the types are not the method's.
  template <class Function>
  TypedHandle<Function> as() const {
    return TypedHandle<Function>(*this);
  }

 private:
  friend class Registry;
  template <class Function>
  friend class TypedHandle;

  Handle(std::shared_ptr<const detail::Catalog> catalog,
         std::shared_ptr<const detail::Binding> binding, const Caller* caller);
  void check_types(std::span<const Type> arguments, Type result) const;
  [[noreturn]] void throw_status_of_current_exception() const;
  Status call_slowly(std::span<const Value> arguments, Value result) const;

  std::shared_ptr<const detail::Binding> binding_;
  std::shared_ptr<const detail::Catalog> catalog_;
  /// Null for the program itself, which may call anything.
  std::shared_ptr<const Caller> caller_;
};

/// A handle whose types were checked when it was made. A failed call throws `Error`.
template <class R, class... Args>
class TypedHandle<R(Args...)> {
  static_assert(!std::is_reference_v<R>, "byname: results travel by value");

  /// A method that takes a copy makes it for itself.
  template <class Arg>
  using Given = std::conditional_t<std::is_class_v<Arg>, const Arg&, Arg>;

 public:
  explicit TypedHandle(Handle handle) : handle_(std::move(handle)) {
    const std::array<Type, sizeof...(Args)> types{type_of<std::remove_cvref_t<Args>>()...};
    handle_.check_types(types, type_of<R>());
    const detail::Binding& binding = *handle_.binding_;
    if (binding.method.direct != nullptr && *binding.method.direct_signature == typeid(Direct)) {
      direct_ = reinterpret_cast<Direct*>(binding.method.direct);
      callable_ = binding.callable;
      target_ = &binding.target;
      object_index_ = binding.object_index;
    }
  }

  [[gnu::always_inline]] R operator()(Given<Args>... args) const {
    if (detail::ThreadState* thread = detail::current_thread_state) [[likely]] {
      const detail::Pin pin(*thread, object_index_);
      if (void* object = target_->load(std::memory_order_acquire)) [[likely]] {
        thread->count(detail::Path::cached);
        try {
          return direct_(callable_, object, args...);
        } catch (...) {
          handle_.throw_status_of_current_exception();
        }
      }
    }
    return call_with_values(std::forward<Given<Args>>(args)...);
  }

 private:
  using Direct = detail::Direct<R, Args...>;

  [[gnu::noinline]] R call_with_values(Given<Args>... args) const {
    if constexpr (std::is_void_v<R>) {
      handle_.call({Value::of(args)...}).check();
    } else {
      R result = detail::initial_value<R>();
      handle_.call({Value::of(args)...}, Value::of(result)).check();
      return result;
    }
  }

  static constexpr std::atomic<void*> no_target = nullptr;

  Direct* direct_ = nullptr;
  const void* callable_ = nullptr;
  const std::atomic<void*>* target_ = &no_target;
  /// No object has index 0.
  std::uint32_t object_index_ = 0;
  Handle handle_;
};

}  // namespace byname
