#pragma once

#include <byname/reflection/builders.hpp>
#include <byname/reflection/detail/container_access.hpp>
#include <byname/reflection/detail/std_access.hpp>
#include <byname/reflection/detail/subtypes.hpp>
#include <byname/reflection/detail/unserved_types.hpp>
#include <typeinfo>

namespace byname {
namespace detail {

template <class T>
constexpr Kind arithmetic_kind() {
  if (std::is_same_v<T, bool>) return Kind::boolean;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Kind::float32 : Kind::float64;
  const Kind narrowest = std::is_signed_v<T> ? Kind::int8 : Kind::uint8;
  return static_cast<Kind>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
}

/// For a container, an optional or a variant, whose `Parts` are moved into place as they arrive.
template <class... Parts>
void require_movable(TypeData& data) {
  if (!(std::is_move_constructible_v<Parts> && ...))
    data.send_only = "its contents cannot be moved";
}

/// Whether it is one of Eigen's fixed-size matrices, quaternions or transforms, which start
/// undefined. A program may convert one without <byname/eigen.hpp>, so they are known by their
/// form.
template <class T>
concept FixedSizeEigen = (T::SizeAtCompileTime > 0) || (T::Coefficients::SizeAtCompileTime > 0) ||
                         (T::MatrixType::SizeAtCompileTime > 0);

template <class T>
void fill_converted(TypeData& data) {
  set_access<ConvertAccessFor<T>>(data, Kind::converted);
  if constexpr (HasConvert<T>) data.name = readable_name(typeid(T));
  data.element = type_of<WireOf<T>>();
  data.starts_undefined = FixedSizeEigen<T>;
  constexpr bool holds_object = !HasConvert<T> && requires { BuiltinConvert<T>::ownership; };
  if constexpr (holds_object) data.ownership = BuiltinConvert<T>::ownership;
  if constexpr (InstanceOf<T, Reference, Callback> ||
                (holds_object && is_instance<T, std::shared_ptr>)) {
    data.copy = [](void* to, const void* from) { as<T>(to) = as<T>(from); };
  } else if constexpr (holds_object && ConvertedOneWay<T>) {
    data.send_only = "within another type, an argument holds an object by std::shared_ptr";
  } else if constexpr (std::is_same_v<T, const char*>) {
    data.send_only = "it is a const char* within another type; use std::string";
  } else if constexpr (ConvertedOneWay<T>) {
    data.send_only = "its Convert has no from_wire, or it cannot be assigned";
  }
  // Within a result it is only read, so there it needs no initial value.
  if constexpr (!HasInitialValue<T>) {
    data.construct = [](const TypeData&, void*) { refuse_to_fill(typeid(T)); };
  }
}

template <class T>
void fill_optional(TypeData& data) {
  using Element = std::remove_const_t<TargetOf<T>>;
  set_access<OptionalAccessFor<T, Element>>(data, Kind::optional);
  data.is_pointer = OptionalAccessFor<T, Element>::is_pointer;
  data.is_shared_pointer = is_instance<T, std::shared_ptr>;
  data.points_to_const = std::is_const_v<TargetOf<T>>;
  data.element = type_of<Element>();
  if (!Converted<Element>) require_movable<Element>(data);
  if constexpr (PointerToBase<T>) describe_later(data, &SubtypesOf<T>::adopt);
}

template <class T>
void fill_container(TypeData& data) {
  if constexpr (family_of<T> == Family::map) {
    set_access<MapAccessFor<T>>(data, Kind::map);
    data.key = type_of<typename T::key_type>();
    data.element = type_of<typename T::mapped_type>();
  } else {
    set_access<ListAccessFor<T>>(data, Kind::list);
    data.is_view = family_of<T> == Family::view;
    if constexpr (Mapped<T>) data.multimap_key = type_of<typename T::key_type>();
    if constexpr (family_of<T> == Family::array) data.length = std::tuple_size_v<T>;
    data.element = type_of<ElementOf<T>>();
  }
  data.send_only = obstacle_to_filling<T>();
}

template <class T, std::size_t... I>
void fill_tuple(TypeData& data, std::index_sequence<I...> /*indices*/) {
  data.kind = Kind::tuple;
  // Only addresses are taken, so no tuple is made.
  alignas(T) std::array<std::byte, sizeof(T)> room{};
  [[maybe_unused]] const auto base = reinterpret_cast<std::uintptr_t>(room.data());
  (add_part(
       data, type_of<std::tuple_element_t<I, T>>(),
       reinterpret_cast<std::uintptr_t>(std::addressof(std::get<I>(as<T>(room.data())))) - base,
       std::is_const_v<std::tuple_element_t<I, T>>),
   ...);
}

template <class... Alternatives>
void fill_variant(TypeData& data, const std::variant<Alternatives...>* /*tag*/) {
  set_access<VariantAccessFor<std::variant<Alternatives...>>>(data, Kind::variant);
  (add_part(data, type_of<Alternatives>(), 0), ...);
  require_movable<Alternatives...>(data);
}

template <class Duration>
void fill_time(TypeData& data, Kind kind) {
  data.kind = kind;
  data.element = type_of<typename Duration::rep>();
  data.tick_numerator = Duration::period::num;
  data.tick_denominator = Duration::period::den;
}

template <class T>
void fill_described(TypeData& data) {
  data.name = readable_name(typeid(T));
  if constexpr (std::is_enum_v<T>) {
    data.kind = Kind::enumeration;
    data.element = type_of<std::underlying_type_t<T>>();
    Enum<T> builder(data);
    if constexpr (HasDescribe<T>) Describe<T>::describe(builder);
  } else {
    Struct<T> builder(data);
    if constexpr (HasDescribe<T>) Describe<T>::describe(builder);
    builder.finish();
  }
}

template <class R, class... A>
void fill_callback(TypeData& data, const CallbackId<R(A...)>* /*tag*/) {
  fill_callback(data, type_of<std::tuple<std::remove_cvref_t<A>...>>(), type_of<R>());
}

template <class T>
void fill_type(TypeData& data) {
  constexpr Family family = family_of<T>;
  fill_lifecycle<T>(data);
  if constexpr (family == Family::converted) {
    fill_converted<T>(data);
  } else if constexpr (family == Family::described) {
    fill_described<T>(data);
  } else if constexpr (family == Family::none) {
    data.kind = Kind::none;
  } else if constexpr (family == Family::number) {
    data.kind = arithmetic_kind<T>();
    if constexpr (std::is_same_v<T, char>) data.name = "char";
  } else if constexpr (family == Family::string || family == Family::bytes) {
    set_access<TextAccessFor<T>>(data, family == Family::bytes ? Kind::bytes : Kind::string);
    data.is_view = data.trivial;
  } else if constexpr (family == Family::optional) {
    fill_optional<T>(data);
  } else if constexpr (family == Family::variant) {
    fill_variant(data, static_cast<const T*>(nullptr));
  } else if constexpr (family == Family::tuple) {
    fill_tuple<T>(data, std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (family == Family::complex) {
    data.kind = Kind::tuple;
    add_part(data, type_of<typename T::value_type>(), 0);
    add_part(data, type_of<typename T::value_type>(), sizeof(typename T::value_type));
  } else if constexpr (family == Family::duration) {
    fill_time<T>(data, Kind::duration);
  } else if constexpr (family == Family::timestamp) {
    fill_time<typename T::duration>(data, Kind::timestamp);
  } else if constexpr (family == Family::reference) {
    fill_reference(data, &describe_object<boost::mp11::mp_front<T>>);
  } else if constexpr (family == Family::adapted) {
    Adapter<T>::fill(data);
  } else if constexpr (family == Family::callback) {
    fill_callback(data, static_cast<const T*>(nullptr));
  } else {
    fill_container<T>(data);
  }
}

/// What must be served before any code is compiled for `T`. A described class may be abstract here,
/// as the interfaces of `Type::implements` are.
template <class T>
auto unserved_by_type_of() {
  if constexpr (family_of<T> == Family::converted) {
    return Unserved<WireOf<T>>();
  } else if constexpr (family_of<T> == Family::described) {
    return Types<>();
  } else {
    return Unserved<T>();
  }
}

}  // namespace detail

/// The type of `T`, built on first use. `void` has the kind `none`.
template <class T>
Type type_of() {
  if constexpr (std::is_void_v<T>) {
    return type_of<std::monostate>();
  } else if constexpr (std::is_const_v<T>) {
    return type_of<std::remove_const_t<T>>();
  } else if constexpr (!detail::is_empty_list<decltype(detail::unserved_by_type_of<T>())>) {
    detail::explain_unserved<boost::mp11::mp_front<decltype(detail::unserved_by_type_of<T>())>>();
    return {};
  } else {
    const TypeData* data = detail::type_slot<T>.ready.load(std::memory_order_acquire);
    if (data == nullptr) [[unlikely]] {
      data = detail::build_type(detail::type_slot<T>, typeid(T), &detail::fill_type<T>);
    }
    return Type(data);
  }
}

}  // namespace byname
