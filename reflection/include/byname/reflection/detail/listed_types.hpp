#pragma once

#include <array>
#include <boost/container/container_fwd.hpp>
#include <boost/describe/enumerators.hpp>
#include <boost/describe/members.hpp>
#include <byname/reflection/detail/container_interfaces.hpp>
#include <byname/reflection/detail/references.hpp>
#include <chrono>
#include <complex>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <unordered_set>

// The list in docs/types.md. A type is on it by its name, never by its members: those of a matrix
// are much like a complex number's, and those of a JSON value like a map's.

namespace byname::detail {

template <class T, class... Candidates>
concept OneOf = (std::is_same_v<T, Candidates> || ...);

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_instance<Template<Args...>, Template> = true;
template <class T, template <class...> class... Templates>
concept InstanceOf = (is_instance<T, Templates> || ...);

/// Types of one family share the code that describes them.
enum class Family : std::uint8_t {
  unlisted,
  converted,
  described,
  none,
  number,
  string,
  bytes,
  optional,
  variant,
  tuple,
  complex,
  duration,
  timestamp,
  map,
  view,
  array,
  list,  ///< Any other container. A multimap is a list of pairs.
  reference,
  callback,
  adapted,
};

template <class T>
concept Number = OneOf<T, float, double> || (std::is_integral_v<T> && sizeof(T) <= 8);

template <class T>
concept Complete = std::is_object_v<T> && requires { sizeof(T); };

/// Which standard container `T` is like. Ask it only of a type that is known to be a container.
template <class T>
constexpr Family container_family() {
  if constexpr (!Iterable<T>) {
    return Family::unlisted;
  } else if constexpr (requires { requires T::extent == std::dynamic_extent; }) {
    return Family::view;
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return Family::array;
  } else if constexpr (Clearable<T> && MapInterface<T>) {
    return Family::map;
  } else {
    constexpr bool grows = SequenceInterface<T> || SetInterface<T> || MultimapInterface<T>;
    return Clearable<T> && grows ? Family::list : Family::unlisted;
  }
}

template <class T>
inline constexpr Family listed_family = Family::unlisted;
template <>
inline constexpr Family listed_family<std::monostate> = Family::none;
template <Number T>
inline constexpr Family listed_family<T> = Family::number;
template <>
inline constexpr Family listed_family<std::byte> = Family::number;
template <class Allocator>
inline constexpr Family listed_family<std::basic_string<char, std::char_traits<char>, Allocator>> =
    Family::string;
template <>
inline constexpr Family listed_family<std::string_view> = Family::string;
template <class Allocator>
inline constexpr Family listed_family<std::vector<std::byte, Allocator>> = Family::bytes;
template <>
inline constexpr Family listed_family<std::vector<std::uint8_t>> = Family::bytes;
template <class Byte>
inline constexpr Family listed_family<std::span<Byte>> =
    OneOf<Byte, const std::byte, const std::uint8_t> ? Family::bytes : Family::view;
template <class T, std::size_t length>
inline constexpr Family listed_family<std::array<T, length>> = Family::array;
template <class T>
inline constexpr Family listed_family<std::optional<T>> = Family::optional;
template <class T>
inline constexpr Family listed_family<std::unique_ptr<T>> = Family::optional;
template <class T>
inline constexpr Family listed_family<std::shared_ptr<T>> = Family::optional;
template <class... T>
inline constexpr Family listed_family<std::variant<T...>> = Family::variant;
template <class... T>
inline constexpr Family listed_family<std::tuple<T...>> = Family::tuple;
template <class First, class Second>
inline constexpr Family listed_family<std::pair<First, Second>> = Family::tuple;
template <class T>
inline constexpr Family listed_family<ReferenceText<T>> = Family::reference;
template <class F>
inline constexpr Family listed_family<CallbackId<F>> = Family::callback;
template <Number T>
inline constexpr Family listed_family<std::complex<T>> = Family::complex;
template <Number Ticks, class Period>
inline constexpr Family listed_family<std::chrono::duration<Ticks, Period>> = Family::duration;
template <Number Ticks, class Period>
inline constexpr Family listed_family<std::chrono::sys_time<std::chrono::duration<Ticks, Period>>> =
    Family::timestamp;

/// With any allocator, so the `pmr` containers too.
template <class T>
concept ListedContainer =
    InstanceOf<T, std::vector, std::deque, std::list, std::set, std::multiset, std::map,
               std::multimap, std::unordered_set, std::unordered_multiset, std::unordered_map,
               std::unordered_multimap, boost::container::flat_set, boost::container::flat_multiset,
               boost::container::flat_map, boost::container::flat_multimap>;

template <class T>
concept HasDescribe = requires { &Describe<T>::describe; };

template <class T>
concept HasAdapter = requires { &Adapter<T>::fill; };

/// A pointer whose class may have subtypes. Only running its description shows whether it has.
template <class T>
concept PointerToBase =
    InstanceOf<T, std::unique_ptr, std::shared_ptr> && Complete<typename T::element_type> &&
    std::is_polymorphic_v<typename T::element_type> &&
    HasDescribe<std::remove_const_t<typename T::element_type>> &&
    !Converted<std::remove_const_t<typename T::element_type>>;

template <class T>
constexpr Family find_family() {
  if constexpr (!Complete<T> || std::is_array_v<T>) {
    return Family::unlisted;
  } else if constexpr (Converted<T>) {
    return Family::converted;
  } else if constexpr (HasDescribe<T> || boost::describe::has_describe_members<T>::value ||
                       boost::describe::has_describe_enumerators<T>::value) {
    return Family::described;
  } else if constexpr (listed_family<T> == Family::unlisted &&
                       (ListedContainer<T> || is_container<T>)) {
    return container_family<T>();
  } else if constexpr (listed_family<T> == Family::unlisted) {
    return HasAdapter<T> ? Family::adapted : Family::unlisted;
  } else {
    return listed_family<T>;
  }
}

template <class T>
inline constexpr Family family_of = find_family<T>();

}  // namespace byname::detail
