#pragma once

#include <byname/reflection/access.hpp>
#include <byname/reflection/hooks.hpp>
#include <iterator>
#include <memory>
#include <span>
#include <utility>
#include <variant>

// Accessors for the standard library's types, and for containers shaped like them.

namespace byname::detail {

template <class T>
T& as(void* address) {
  return *static_cast<T*>(address);
}
template <class T>
const T& as(const void* address) {
  return *static_cast<const T*>(address);
}

template <class T>
class TextAccessFor final : public TextAccess {
 public:
  std::string_view view(const void* text) const override {
    return {reinterpret_cast<const char*>(as<T>(text).data()), as<T>(text).size()};
  }
  void assign(void* text, std::string_view bytes) const override {
    const auto* first = reinterpret_cast<const typename T::value_type*>(bytes.data());
    if constexpr (std::is_trivially_copyable_v<T>) {
      as<T>(text) = T(first, bytes.size());
    } else if constexpr (std::is_same_v<typename T::value_type, char>) {
      as<T>(text).assign(bytes);
    } else {
      as<T>(text).assign(first, first + bytes.size());
    }
  }
  char* resize(void* text, std::size_t size) const override {
    if constexpr (!std::is_trivially_copyable_v<T>) {
      as<T>(text).resize(size);
      return reinterpret_cast<char*>(as<T>(text).data());
    }
    return nullptr;
  }
};

template <class T>
std::size_t collisions_in(const T& table, const void* key) {
  // A multiset has no such return type, and finds the place for a repeated key at once.
  if constexpr (requires(typename T::insert_return_type) { table.bucket_size(0); }) {
    if (!table.empty()) return table.bucket_size(table.bucket(as<typename T::key_type>(key)));
  }
  return 0;
}

template <class T, ListAccess::Style list_style>
class ListAccessFor final : public ListAccess {
  using Element = typename T::value_type;
  using Reference = decltype(*std::declval<T&>().begin());
  static constexpr bool grows = list_style == Style::vector || list_style == Style::container;

 public:
  Style style() const override { return list_style; }
  std::size_t size(const void* list) const override { return as<T>(list).size(); }
  const void* at(const void* list, std::size_t index) const override {
    if constexpr (std::is_reference_v<Reference>) {
      return std::addressof(*std::next(as<T>(list).begin(), static_cast<std::ptrdiff_t>(index)));
    }
    return nullptr;
  }
  bool mutable_elements() const override { return std::is_same_v<Reference, Element&>; }
  bool for_each(const void* list, FunctionRef<bool(const void*)> visit) const override {
    for (const Element& element : as<T>(list)) {
      if (!visit(std::addressof(element))) return false;
    }
    return true;
  }
  void clear(void* list) const override {
    if constexpr (grows) as<T>(list).clear();
    if constexpr (list_style == Style::view) as<T>(list) = T();
  }
  std::size_t collisions(const void* list, const void* key) const override {
    return collisions_in(as<T>(list), key);
  }
  void* resize(void* list, std::size_t size) const override {
    if constexpr (list_style == Style::vector) {
      as<T>(list).resize(size);
      return as<T>(list).data();
    }
    return nullptr;
  }
  void insert(void* list, void* element) const override {
    if constexpr (grows && requires { typename T::key_type; }) {
      as<T>(list).insert(as<T>(list).end(), std::move(as<Element>(element)));
    } else if constexpr (grows) {
      as<T>(list).push_back(std::move(as<Element>(element)));
    }
  }
  void point(void* list, void* elements, std::size_t size) const override {
    if constexpr (list_style == Style::view) as<T>(list) = T(static_cast<Element*>(elements), size);
  }
};

template <class T>
class MapAccessFor final : public MapAccess {
  using Key = typename T::key_type;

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
    return collisions_in(as<T>(map), key);
  }
  void* insert(void* map, void* key) const override {
    const auto entry = as<T>(map).insert_or_assign(as<T>(map).end(), std::move(as<Key>(key)),
                                                   initial_value<typename T::mapped_type>());
    return std::addressof(entry->second);
  }
};

template <class T, class Element>
class OptionalAccessFor final : public OptionalAccess {
 public:
  const void* get(const void* optional) const override {
    return as<T>(optional) ? std::addressof(*as<T>(optional)) : nullptr;
  }
  void* emplace(void* optional) const override {
    if constexpr (requires { typename T::weak_type; }) {
      as<T>(optional) = std::make_shared<Element>(initial_value<Element>());
    } else if constexpr (requires { typename T::deleter_type; }) {
      as<T>(optional) = std::make_unique<Element>(initial_value<Element>());
    } else {
      as<T>(optional).emplace(initial_value<Element>());
    }
    return const_cast<Element*>(std::addressof(*as<T>(optional)));
  }
  void reset(void* optional) const override { as<T>(optional).reset(); }
};

template <class T, class Indices = std::make_index_sequence<std::variant_size_v<T>>>
class VariantAccessFor;

template <class T, std::size_t... I>
class VariantAccessFor<T, std::index_sequence<I...>> final : public VariantAccess {
 public:
  std::size_t index(const void* variant) const override { return as<T>(variant).index(); }
  const void* get(const void* variant) const override {
    const void* held = nullptr;
    (void)((held = std::get_if<I>(&as<T>(variant)), held != nullptr) || ...);
    return held;
  }
  void* emplace(void* variant, std::size_t index) const override {
    void* held = nullptr;
    (void)((index == I && (held = start<I>(as<T>(variant)), true)) || ...);
    return held;
  }

 private:
  template <std::size_t Index>
  static void* start(T& variant) {
    using Alternative = std::variant_alternative_t<Index, T>;
    return std::addressof(variant.template emplace<Index>(initial_value<Alternative>()));
  }
};

template <Converted T>
class ConvertAccessFor final : public ConvertAccess {
 public:
  void to_wire(const void* value, void* wire) const override {
    as<WireOf<T>>(wire) = Convert<T>::to_wire(as<T>(value));
  }
  void from_wire(void* wire, void* value) const override {
    as<T>(value) = Convert<T>::from_wire(std::move(as<WireOf<T>>(wire)));
  }
};

}  // namespace byname::detail
