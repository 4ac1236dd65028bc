#pragma once

#include <array>
#include <atomic>
#include <byname/reflection/builders.hpp>
#include <byname/reflection/std_access.hpp>
#include <chrono>
#include <optional>
#include <tuple>
#include <typeinfo>

namespace byname {
namespace detail {

/// Where one C++ type's data is kept. `building` lets a recursive type refer to itself.
struct TypeSlot {
  std::atomic<const TypeData*> ready = nullptr;
  TypeData* building = nullptr;
};
template <class T>
inline constinit TypeSlot type_slot;

const TypeData* build_type(TypeSlot& slot, void (*fill)(TypeData&));
std::string readable_name(const std::type_info& type);
/// Adds a tuple's element or a variant's alternative.
void add_part(TypeData& data, Type type, std::size_t offset, bool read_only = false);

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_instance<Template<Args...>, Template> = true;

template <class T, class... Candidates>
concept OneOf = (std::is_same_v<T, Candidates> || ...);
template <class T>
concept Sequence = requires(T& list) {
  typename T::value_type;
  list.begin();
  list.size();
};
template <class T>
concept SpanLike = Sequence<T> && requires { T::extent; } && T::extent == std::dynamic_extent;
template <class T>
concept ComplexLike = requires(T& number) {
  typename T::value_type;
  number.real();
  number.imag();
};
template <class T>
concept Binary = OneOf<T, Bytes, std::vector<std::uint8_t>, std::span<const std::byte>,
                       std::span<const std::uint8_t>>;
template <class T>
concept Custom = requires { &Describe<T>::describe; };
template <class T>
concept Keyed = requires(T& map, typename T::key_type key) {
  typename T::mapped_type;
  map.at(key);
};
template <class T>
concept Growable = Sequence<T> && !is_instance<T, std::basic_string> &&
                   !requires { typename T::mapped_type; } && requires(T& list) { list.clear(); };

template <class T>
constexpr Kind arithmetic_kind() {
  if (std::is_same_v<T, bool>) return Kind::boolean;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Kind::float32 : Kind::float64;
  const Kind narrowest = std::is_signed_v<T> ? Kind::int8 : Kind::uint8;
  return static_cast<Kind>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
}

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
  data.starts_zeroed = std::is_trivial_v<T>;
  if constexpr (HasInitialValue<T>) {
    data.construct = [](const TypeData&, void* at) { ::new (at) T(initial_value<T>()); };
  }
  if constexpr (std::is_destructible_v<T> && !std::is_trivially_destructible_v<T>) {
    data.destroy = [](const TypeData&, void* at) { std::destroy_at(&as<T>(at)); };
  }
  if constexpr (std::is_move_assignable_v<T>) {
    data.move = [](const TypeData&, void* to, void* from) { as<T>(to) = std::move(as<T>(from)); };
  }
}

template <class T, ListAccess::Style style>
void fill_list(TypeData& data) {
  set_access<ListAccessFor<T, style>>(data, Kind::list);
  data.is_view = style == ListAccess::Style::view;
  data.element = type_of<typename T::value_type>();
}

template <class T, std::size_t... I>
void fill_tuple(TypeData& data, std::index_sequence<I...> /*indices*/) {
  data.kind = Kind::tuple;
  const T sample = initial_value<T>();
  [[maybe_unused]] const auto base = reinterpret_cast<std::uintptr_t>(&sample);
  (add_part(data, type_of<std::tuple_element_t<I, T>>(),
            reinterpret_cast<std::uintptr_t>(std::addressof(std::get<I>(sample))) - base,
            std::is_const_v<std::tuple_element_t<I, T>>),
   ...);
}

template <class... Alternatives>
void fill_variant(TypeData& data, const std::variant<Alternatives...>* /*tag*/) {
  set_access<VariantAccessFor<std::variant<Alternatives...>>>(data, Kind::variant);
  (add_part(data, type_of<Alternatives>(), 0), ...);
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
    if constexpr (Custom<T>) Describe<T>::describe(builder);
  } else {
    Struct<T> builder(data);
    if constexpr (Custom<T>) Describe<T>::describe(builder);
    builder.finish();
  }
}

template <class T>
void fill_type(TypeData& data) {
  using Style = ListAccess::Style;
  fill_lifecycle<T>(data);
  if constexpr (Converted<T>) {
    set_access<ConvertAccessFor<T>>(data, Kind::converted);
    data.name = readable_name(typeid(T));
    data.element = type_of<WireOf<T>>();
  } else if constexpr (Custom<T> || boost::describe::has_describe_members<T>::value ||
                       boost::describe::has_describe_enumerators<T>::value) {
    fill_described<T>(data);
  } else if constexpr (std::is_same_v<T, std::monostate>) {
    data.kind = Kind::none;
  } else if constexpr (std::is_arithmetic_v<T> && sizeof(T) <= 8) {
    data.kind = arithmetic_kind<T>();
  } else if constexpr (OneOf<T, std::string, std::string_view> || Binary<T>) {
    set_access<TextAccessFor<T>>(data, Binary<T> ? Kind::bytes : Kind::string);
    data.is_view = data.trivial;
  } else if constexpr (is_instance<T, std::optional> || is_instance<T, std::unique_ptr> ||
                       is_instance<T, std::shared_ptr>) {
    using Target = std::remove_reference_t<decltype(*std::declval<T&>())>;
    set_access<OptionalAccessFor<T, std::remove_const_t<Target>>>(data, Kind::optional);
    data.is_pointer = !is_instance<T, std::optional>;
    data.points_to_const = std::is_const_v<Target>;
    data.element = type_of<std::remove_const_t<Target>>();
  } else if constexpr (is_instance<T, std::variant>) {
    fill_variant(data, static_cast<const T*>(nullptr));
  } else if constexpr (is_instance<T, std::pair> || is_instance<T, std::tuple>) {
    fill_tuple<T>(data, std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (ComplexLike<T>) {
    data.kind = Kind::tuple;
    add_part(data, type_of<typename T::value_type>(), 0);
    add_part(data, type_of<typename T::value_type>(), sizeof(typename T::value_type));
  } else if constexpr (is_instance<T, std::chrono::duration>) {
    fill_time<T>(data, Kind::duration);
  } else if constexpr (requires { requires OneOf<typename T::clock, std::chrono::system_clock>; }) {
    fill_time<typename T::duration>(data, Kind::timestamp);
  } else if constexpr (Keyed<T>) {
    set_access<MapAccessFor<T>>(data, Kind::map);
    data.key = type_of<typename T::key_type>();
    data.element = type_of<typename T::mapped_type>();
  } else if constexpr (SpanLike<T>) {
    fill_list<T, Style::view>(data);
  } else if constexpr (Sequence<T> && requires { std::tuple_size<T>::value; }) {
    data.length = std::tuple_size_v<T>;
    fill_list<T, Style::array>(data);
  } else if constexpr (Growable<T>) {
    constexpr bool contiguous = requires(T& list) { list.data(); } &&
                                std::is_default_constructible_v<typename T::value_type>;
    fill_list<T, contiguous ? Style::vector : Style::container>(data);
  } else {
    static_assert(sizeof(T) == 0,
                  "byname: this type is not supported. Describe it with BOOST_DESCRIBE_STRUCT or "
                  "BOOST_DESCRIBE_ENUM in the type's own namespace, or specialise "
                  "byname::Describe or byname::Convert for it");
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
  } else {
    const TypeData* data = detail::type_slot<T>.ready.load(std::memory_order_acquire);
    if (data == nullptr) [[unlikely]] {
      data = detail::build_type(detail::type_slot<T>, &detail::fill_type<T>);
    }
    return Type(data);
  }
}

}  // namespace byname
