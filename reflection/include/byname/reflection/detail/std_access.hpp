#pragma once

#include <byname/reflection/access.hpp>
#include <byname/reflection/detail/references.hpp>
#include <byname/reflection/detail/slicing.hpp>
#include <memory>
#include <typeinfo>
#include <utility>
#include <variant>

// Accessors for strings, optionals, pointers, variants and converted types.

namespace byname::detail {

template <class T>
T& as(void* address) {
  return *static_cast<T*>(address);
}
template <class T>
const T& as(const void* address) {
  return *static_cast<const T*>(address);
}

/// What an accessor does when it is asked to write a value that can only be sent.
[[noreturn]] void refuse_to_fill(const std::type_info& type);

/// A `T` can be made, and then moved to its place in whatever holds it.
template <class T>
concept Emplaceable = HasInitialValue<T> && std::is_move_constructible_v<T>;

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

template <class T, class Element>
class OptionalAccessFor final : public OptionalAccess {
 public:
  static constexpr bool is_pointer = requires { typename T::element_type; };

  const void* get(const void* optional) const override {
    if constexpr (is_pointer) {
      if (as<T>(optional)) refuse_derived(*as<T>(optional));
    }
    return peek(optional);
  }
  const void* peek(const void* optional) const override {
    return as<T>(optional) ? std::addressof(*as<T>(optional)) : nullptr;
  }
  void* emplace(void* optional) const override {
    if constexpr (!Emplaceable<Element>) {
      refuse_to_fill(typeid(T));
    } else if constexpr (!is_pointer) {
      as<T>(optional).emplace(initial_value<Element>());
    } else if constexpr (requires { typename T::weak_type; }) {
      as<T>(optional) = std::make_shared<Element>(initial_value<Element>());
    } else {
      as<T>(optional) = std::make_unique<Element>(initial_value<Element>());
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
    (void)(((held = std::get_if<I>(&as<T>(variant))) != nullptr) || ...);
    return held;
  }
  void* emplace(void* variant, std::size_t index) const override {
    void* held = nullptr;
    (void)((index == I && (held = start<I>(as<T>(variant))) != nullptr) || ...);
    return held;
  }

 private:
  template <std::size_t Index>
  static void* start(T& variant) {
    using Alternative = std::variant_alternative_t<Index, T>;
    if constexpr (Emplaceable<Alternative>) {
      return std::addressof(variant.template emplace<Index>(initial_value<Alternative>()));
    } else {
      refuse_to_fill(typeid(T));
    }
  }
};

template <Converted T>
class ConvertAccessFor final : public ConvertAccess {
 public:
  void to_wire(const void* value, void* wire) const override {
    as<WireOf<T>>(wire) = Conversion<T>::to_wire(as<T>(value));
  }
  void from_wire(void* wire, void* value) const override {
    if constexpr (ConvertedOneWay<T>) {
      refuse_to_fill(typeid(T));
    } else {
      as<T>(value) = Conversion<T>::from_wire(std::move(as<WireOf<T>>(wire)));
    }
  }
};

}  // namespace byname::detail
