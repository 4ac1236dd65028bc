#pragma once

#include <atomic>
#include <byname/reflection/builders.hpp>
#include <byname/reflection/detail/std_access.hpp>
#include <typeinfo>

// What the code that fills in any kind of type needs.

namespace byname::detail {

/// Where one C++ type's data is kept. `building` lets a recursive type refer to itself.
struct TypeSlot {
  std::atomic<const TypeData*> ready = nullptr;
  TypeData* building = nullptr;
};
/// Hidden, so that each shared library has its own: a rebuilt plug-in's `T` may be another.
template <class T>
[[gnu::visibility("hidden")]] inline constinit TypeSlot type_slot;

const TypeData* build_type(TypeSlot& slot, const std::type_info& type, void (*fill)(TypeData&));
/// While `data` is being filled: calls `describe` once no type is half filled.
void describe_later(TypeData& data, void (*describe)(TypeData&));
std::string readable_name(const std::type_info& type);
std::string dotted_name(const std::type_info& type);
void fill_reference(TypeData& data, void (*describe)(TypeData&));
void fill_callback(TypeData& data, Type arguments, Type result);
/// In object.hpp.
template <class T>
void describe_object(TypeData& data);
/// Adds a tuple's element or a variant's alternative.
void add_part(TypeData& data, Type type, std::size_t offset, bool read_only = false);

template <class Accessor>
void set_access(TypeData& data, Kind kind) {
  data.kind = kind;
  data.access = new Accessor();
}

template <class T>
void fill_lifecycle(TypeData& data) {
  data.size = sizeof(T);
  data.alignment = alignof(T);
  data.trivial = std::is_trivially_copyable_v<T>;
  data.starts_zeroed = data.trivial && std::is_trivially_default_constructible_v<T>;
  if constexpr (HasInitialValue<T>) {
    data.construct = [](const TypeData&, void* at) { ::new (at) T(initial_value<T>()); };
  }
  if constexpr (std::is_destructible_v<T> && !std::is_trivially_destructible_v<T>) {
    data.destroy = [](const TypeData&, void* at) { std::destroy_at(&as<T>(at)); };
  }
  if constexpr (std::is_move_assignable_v<T> && !requires { BuiltinConvert<T>::is_expression; }) {
    data.move = [](const TypeData&, void* to, void* from) { as<T>(to) = std::move(as<T>(from)); };
  }
}

}  // namespace byname::detail
