#pragma once

#include <byname/reflection/detail/caller_link.hpp>
#include <byname/reflection/detail/conversions.hpp>
#include <functional>
#include <optional>

// The conversions of each way to hold an object, and of a callback.

namespace byname {

template <class T>
class Object;
template <class T>
Type type_of();

namespace detail {

/// A class, perhaps const, that is described as an object.
template <class T, class Bare = std::remove_const_t<T>>
concept ObjectType = std::is_class_v<T> &&
                     std::is_same_v<decltype(&Describe<Bare>::describe), void (*)(Object<Bare>&)>;

/// What an object of class `T` travels as.
template <class T>
struct ReferenceText {
  std::string text;
};
template <class T>
using TextFor = ReferenceText<std::remove_const_t<T>>;

template <class T>
const ObjectClass& class_of() {
  return *type_of<TextFor<T>>().data().object_class;
}

/// The slot of a parameter, or of a result by value. It travels as an object that is not null, and
/// is laid out as the pointer is.
template <class T>
struct Reference {
  Reference() = default;
  explicit Reference(std::nullptr_t) {}
  std::shared_ptr<T> pointer;
};
/// The slot of `self`. The call itself keeps what was received.
template <class T>
struct Self {};
/// The slot of a result that is a C++ reference.
template <class T>
struct Borrowed {
  T* object = nullptr;
};

template <class T>
TextFor<T> send(std::shared_ptr<T> object) {
  const void* whole = object.get();
  if constexpr (std::is_polymorphic_v<T>) whole = dynamic_cast<const void*>(object.get());
  return {send_object({class_of<T>(),
                       std::const_pointer_cast<std::remove_const_t<T>>(std::move(object)), whole,
                       std::is_const_v<T>})};
}
template <class T>
TextFor<T> send_borrowed(T* object) {
  return send(std::shared_ptr<T>(std::shared_ptr<void>(), object));
}
template <class T>
std::shared_ptr<T> receive(const TextFor<T>& reference, bool is_self = false) {
  return std::static_pointer_cast<T>(
      caller_link().receive(reference.text, {class_of<T>(), std::is_const_v<T>, is_self}));
}

template <class T>
struct BuiltinConvert<Reference<T>> {
  static constexpr Ownership ownership = Ownership::shared;
  static TextFor<T> to_wire(const Reference<T>& slot) { return send(slot.pointer); }
  static Reference<T> from_wire(const TextFor<T>& reference) {
    Reference<T> slot;
    slot.pointer = receive<T>(reference);
    return slot;
  }
};

template <class T>
struct BuiltinConvert<Self<T>> {
  static constexpr Ownership ownership = Ownership::shared;
  static TextFor<T> to_wire(Self<T> /*slot*/) { return send_borrowed<T>(nullptr); }
  static Self<T> from_wire(const TextFor<T>& reference) {
    receive<T>(reference, true);
    return {};
  }
};

template <class T>
struct BuiltinConvert<Borrowed<T>> {
  static constexpr Ownership ownership = Ownership::borrowed;
  static TextFor<T> to_wire(Borrowed<T> slot) { return send_borrowed(slot.object); }
};

template <ObjectType T>
struct BuiltinConvert<T*> {
  static constexpr Ownership ownership = Ownership::borrowed;
  static std::optional<TextFor<T>> to_wire(T* object) {
    if (object == nullptr) return std::nullopt;
    return send_borrowed(object);
  }
};

template <ObjectType T>
struct BuiltinConvert<std::shared_ptr<T>> {
  static constexpr Ownership ownership = Ownership::shared;
  static std::optional<TextFor<T>> to_wire(const std::shared_ptr<T>& object) {
    if (object == nullptr) return std::nullopt;
    return send(object);
  }
  static std::shared_ptr<T> from_wire(const std::optional<TextFor<T>>& reference) {
    return reference ? receive<T>(*reference) : nullptr;
  }
};

template <ObjectType T, class Deleter>
struct BuiltinConvert<std::unique_ptr<T, Deleter>> {
  using Pointer = std::unique_ptr<T, Deleter>;
  static constexpr Ownership ownership = Ownership::sole;
  static std::optional<TextFor<T>> to_wire(const Pointer& object) {
    if (object == nullptr) return std::nullopt;
    if (taking_of_objects() != CallerLink::Taking::move) return send_borrowed(object.get());
    return send(std::shared_ptr<T>(std::move(const_cast<Pointer&>(object))));
  }
};

/// An object that lies by value within a container or a struct.
template <ObjectType T>
struct BuiltinConvert<T> {
  static constexpr Ownership ownership =
      std::is_copy_constructible_v<T> ? Ownership::copyable : Ownership::sole;
  static TextFor<T> to_wire(const T& object) {
    const CallerLink::Taking taking = taking_of_objects();
    if constexpr (std::is_move_constructible_v<T>) {
      if (taking == CallerLink::Taking::move) {
        return send(std::make_shared<T>(std::move(const_cast<T&>(object))));
      }
    }
    if constexpr (std::is_copy_constructible_v<T>) {
      if (taking == CallerLink::Taking::copy) return send(std::make_shared<T>(object));
    }
    if (taking != CallerLink::Taking::borrow) {
      throw Error(Code::internal, class_of<T>().name() + " cannot be moved; hold it by pointer");
    }
    return send_borrowed(std::addressof(object));
  }
};

/// What a callback with the signature `F` travels as.
template <class F>
struct CallbackId {
  std::uint64_t id = 0;
};

/// The slot of a `std::function` parameter.
template <class F>
struct Callback {
  Callback() = default;
  template <class Default>
    requires std::is_constructible_v<std::function<F>, const Default&>
  explicit Callback(const Default& fallback) : function(fallback) {}
  std::function<F> function;
};

template <class R, class... A>
struct BuiltinConvert<Callback<R(A...)>> {
  static_assert((!std::is_same_v<A, std::remove_cvref_t<A>&> && ...) && !std::is_reference_v<R>,
                "byname: a callback takes values or const references, and returns a value");
  using Id = CallbackId<R(A...)>;

  static Id to_wire(const Callback<R(A...)>& /*slot*/) { return {}; }
  static Callback<R(A...)> from_wire(Id id) {
    const CallbackType& type = *type_of<Id>().data().callback;
    return Callback<R(A...)>([remote = caller_link().function(id.id, type)](A... arguments) -> R {
      std::tuple<std::remove_cvref_t<A>...> values(std::forward<A>(arguments)...);
      if constexpr (std::is_void_v<R>) {
        remote->call(&values, nullptr);
      } else {
        R result = initial_value<R>();
        remote->call(&values, std::addressof(result));
        return result;
      }
    });
  }
};

}  // namespace detail
}  // namespace byname
