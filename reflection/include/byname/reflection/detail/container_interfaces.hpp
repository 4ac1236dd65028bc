#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

// The parts of the standard containers' interfaces that byname uses.

namespace byname::detail {

template <class T>
concept Iterable = requires(const T& container) {
  typename T::value_type;
  container.begin() != container.end();
  container.size();
};
template <class T>
concept Keyed = requires { typename T::key_type; };
template <class T>
concept Mapped = Keyed<T> && requires { typename T::mapped_type; };
template <class T>
concept Clearable = requires(T& container) { container.clear(); };

template <class T>
struct ElementTraits {
  using Element = typename T::value_type;
};
template <Mapped T>
struct ElementTraits<T> {
  using Element = std::pair<typename T::key_type, typename T::mapped_type>;
};
/// What a container is given to add. A multimap's key is not const yet.
template <class T>
using ElementOf = typename ElementTraits<T>::Element;

template <class T>
concept MapInterface = Mapped<T> && requires(T& map, typename T::key_type& key) {
  map.at(key);
  map.find(key)->second;
};
template <class T>
concept MultimapInterface =
    Mapped<T> &&
    std::is_same_v<typename T::value_type,
                   std::pair<typename T::value_type::first_type, typename T::mapped_type>> &&
    requires(T& map, typename T::value_type& entry) {
      { map.insert(std::move(entry)) } -> std::same_as<typename T::iterator>;
    };
template <class T>
concept SetInterface = Keyed<T> && !Mapped<T> && requires(T& set, typename T::value_type& key) {
  set.insert(set.end(), std::move(key));
};
template <class T>
concept SequenceInterface = !Keyed<T> && requires(T& list, typename T::value_type& element) {
  list.push_back(std::move(element));
};

}  // namespace byname::detail
