#pragma once

#include <byname/reflection/detail/listed_types.hpp>
#include <byname/reflection/detail/std_access.hpp>
#include <functional>
#include <iterator>

// Accessors for the standard containers, and for those with their interfaces.

namespace byname::detail {

[[noreturn]] void throw_container_full(const std::type_info& type, std::size_t size);

/// A function pointer or a `std::function`, which is null in a container that byname makes.
template <class Function>
concept StartsNull = std::is_pointer_v<Function> || is_instance<Function, std::function>;

template <class T>
concept OrderedByNull = StartsNull<typename T::key_compare> || StartsNull<typename T::hasher> ||
                        StartsNull<typename T::key_equal>;

/// Why elements cannot be added to a new `T`, or null.
template <class T>
constexpr const char* obstacle_to_filling() {
  if constexpr (family_of<T> == Family::view || family_of<T> == Family::array) {
    return nullptr;
  } else if constexpr (OrderedByNull<T>) {
    return "a new one would have no function to compare or hash its keys with";
  } else if constexpr (family_of<T> == Family::map) {
    return std::is_move_constructible_v<ElementOf<T>> &&
                   std::is_move_assignable_v<typename T::mapped_type>
               ? nullptr
               : "its contents cannot be moved";
  } else {
    return std::is_move_constructible_v<ElementOf<T>> ? nullptr : "its contents cannot be moved";
  }
}

template <class T>
concept Fillable = obstacle_to_filling<T>() == nullptr;

template <class T, class Entry>
const auto& key_in(const Entry& entry) {
  if constexpr (Mapped<T>) {
    return entry.first;
  } else {
    return entry;
  }
}

/// See `ContainerAccess::collisions`.
template <class T>
std::size_t collisions_in(const T& table, const typename T::key_type& key) {
  if constexpr (requires { table.bucket_size(table.bucket(key)); }) {
    if (table.empty()) return 0;
    const std::size_t bucket = table.bucket(key);
    if constexpr (requires { typename T::insert_return_type; }) {
      return table.bucket_size(bucket);
    } else {
      // Where keys may repeat, the search ends at the first that is equal.
      std::size_t passed = 0;
      for (auto at = table.begin(bucket);
           at != table.end(bucket) && !table.key_eq()(key_in<T>(*at), key); ++at) {
        ++passed;
      }
      return passed;
    }
  } else if constexpr (requires { table.capacity() + (table.end() - table.upper_bound(key)); }) {
    constexpr std::size_t bytes_moved_per_comparison = 1024;
    const auto later = static_cast<std::size_t>(table.end() - table.upper_bound(key));
    return later * sizeof(typename T::value_type) / bytes_moved_per_comparison;
  } else {
    return 0;
  }
}

template <class T>
constexpr ListAccess::Style list_style_of() {
  using Style = ListAccess::Style;
  if (family_of<T> == Family::view) return Style::view;
  if (family_of<T> == Family::array) return Style::array;
  constexpr bool resizes = requires(T& list) {
    { list.data() } -> std::same_as<typename T::value_type*>;
    list.resize(0);
  };
  return resizes && std::is_default_constructible_v<ElementOf<T>> ? Style::vector
                                                                  : Style::container;
}

/// A multimap's `pair<const K, V>` is read as the `pair<K, V>` that has its layout.
template <class T>
class ListAccessFor final : public ListAccess {
  using Element = ElementOf<T>;
  using Reference = decltype(*std::declval<T&>().begin());
  static constexpr Style list_style = list_style_of<T>();
  static constexpr bool grows = family_of<T> == Family::list;

 public:
  Style style() const override { return list_style; }
  std::size_t size(const void* list) const override { return as<T>(list).size(); }
  const void* at(const void* list, std::size_t index) const override {
    if constexpr (std::is_reference_v<Reference>) {
      return std::addressof(*std::next(as<T>(list).begin(), static_cast<std::ptrdiff_t>(index)));
    }
    return nullptr;
  }
  bool mutable_elements() const override {
    return !Keyed<T> && std::is_same_v<Reference, Element&>;
  }
  bool for_each(const void* list, FunctionRef<bool(const void*)> visit) const override {
    for (const typename T::value_type& element : as<T>(list)) {
      if (!visit(std::addressof(element))) return false;
    }
    return true;
  }
  void clear(void* list) const override {
    if constexpr (grows) as<T>(list).clear();
    if constexpr (list_style == Style::view) as<T>(list) = T();
  }
  std::size_t collisions(const void* list, const void* element) const override {
    if constexpr (Keyed<T>) return collisions_in(as<T>(list), key_in<T>(as<Element>(element)));
    return 0;
  }
  void* resize(void* list, std::size_t size) const override {
    if constexpr (!Fillable<T>) {
      refuse_to_fill(typeid(T));
    } else if constexpr (list_style == Style::vector) {
      as<T>(list).resize(size);
      return as<T>(list).data();
    }
    return nullptr;
  }
  void insert(void* list, void* element) const override {
    if constexpr (!Fillable<T>) {
      refuse_to_fill(typeid(T));
    } else if constexpr (grows && Keyed<T>) {
      as<T>(list).insert(as<T>(list).end(), std::move(as<Element>(element)));
    } else if constexpr (grows) {
      [[maybe_unused]] const std::size_t before = is_container<T> ? size(list) : 0;
      as<T>(list).push_back(std::move(as<Element>(element)));
      // A ring buffer that is full drops an element and says nothing.
      if (is_container<T> && size(list) == before) throw_container_full(typeid(T), before);
    }
  }
  void point(void* list, void* elements, std::size_t size) const override {
    if constexpr (list_style == Style::view) as<T>(list) = T(static_cast<Element*>(elements), size);
  }
};

template <class T>
class MapAccessFor final : public MapAccess {
  using Key = typename T::key_type;
  using Element = typename T::mapped_type;

 public:
  std::size_t size(const void* map) const override { return as<T>(map).size(); }
  bool for_each(const void* map, FunctionRef<bool(const void*, const void*)> visit) const override {
    for (const auto& [key, value] : as<T>(map)) {
      if (!visit(std::addressof(key), std::addressof(value))) return false;
    }
    return true;
  }
  const void* find(const void* map, const void* key) const override {
    const auto found = as<T>(map).find(as<Key>(key));
    return found == as<T>(map).end() ? nullptr : std::addressof(found->second);
  }
  void clear(void* map) const override { as<T>(map).clear(); }
  std::size_t collisions(const void* map, const void* key) const override {
    return collisions_in(as<T>(map), as<Key>(key));
  }
  void* insert(void* map, void* key) const override {
    T& entries = as<T>(map);
    Key& moved = as<Key>(key);
    if constexpr (!Fillable<T> || !HasInitialValue<Element>) {
      refuse_to_fill(typeid(T));
    } else if constexpr (requires {
                           entries.insert_or_assign(entries.end(), std::move(moved),
                                                    initial_value<Element>());
                         }) {
      return std::addressof(
          entries.insert_or_assign(entries.end(), std::move(moved), initial_value<Element>())
              ->second);
    } else {
      return std::addressof(entries[std::move(moved)] = initial_value<Element>());
    }
  }
};

}  // namespace byname::detail
