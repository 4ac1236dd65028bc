#pragma once

#include <byname/reflection/detail/type_building.hpp>

// A pointer to a class with subtypes is an optional of a variant. Both are views of the pointer
// itself, and the variant's alternative is the object that it leads to.

namespace byname::detail {

/// The position among `base`'s subtypes of an object's class, or their number.
std::size_t find_subtype(const TypeData& base, const std::type_info& actual);
void fill_subtypes(TypeData& variant, const TypeData& base);
[[noreturn]] void throw_unlisted(const std::type_info& actual, const TypeData& base);

template <class Pointer>
class SubtypeAccess final : public VariantAccess {
 public:
  explicit SubtypeAccess(const TypeData& base) : base_(base) {}

  std::size_t index(const void* pointer) const override {
    const Base* object = as<Pointer>(pointer).get();
    return object != nullptr ? find_subtype(base_, typeid(*object)) : base_.subtypes.size();
  }
  const void* get(const void* pointer) const override {
    if (index(pointer) == base_.subtypes.size()) return nullptr;
    return dynamic_cast<const void*>(as<Pointer>(pointer).get());
  }
  void* emplace(void* pointer, std::size_t index) const override {
    const Subtype& chosen = base_.subtypes[index];
    if constexpr (requires { typename Pointer::weak_type; }) {
      as<Pointer>(pointer) = std::static_pointer_cast<Base>(chosen.make_shared());
    } else if constexpr (std::has_virtual_destructor_v<Base>) {
      as<Pointer>(pointer).reset(static_cast<Base*>(chosen.make()));
    }
    return const_cast<void*>(get(pointer));
  }

 private:
  using Base = typename Pointer::element_type;
  const TypeData& base_;
};

template <class Pointer>
class SubtypePointerAccess final : public OptionalAccess {
 public:
  explicit SubtypePointerAccess(const TypeData& base) : base_(base) {}

  const void* get(const void* pointer) const override {
    const auto* object = as<Pointer>(pointer).get();
    if (object != nullptr && find_subtype(base_, typeid(*object)) == base_.subtypes.size()) {
      throw_unlisted(typeid(*object), base_);
    }
    return peek(pointer);
  }
  const void* peek(const void* pointer) const override {
    return as<Pointer>(pointer) ? pointer : nullptr;
  }
  /// The pointer stays null until the variant is given an alternative.
  void* emplace(void* pointer) const override {
    reset(pointer);
    return pointer;
  }
  void reset(void* pointer) const override { as<Pointer>(pointer).reset(); }

 private:
  const TypeData& base_;
};

/// The variant that a pointer to a class with subtypes holds. It lies over the pointer itself.
template <class Pointer>
struct SubtypesOf {
  static void fill(TypeData& data) {
    const TypeData& base = type_of<typename Pointer::element_type>().data();
    fill_lifecycle<Pointer>(data);
    data.access = new SubtypeAccess<Pointer>(base);
    data.points_to_const = std::is_const_v<typename Pointer::element_type>;
    fill_subtypes(data, base);
  }

  /// A class may point to itself, so this runs once its description is complete.
  static void adopt(TypeData& pointer) {
    const TypeData& base = pointer.element.data();
    if (base.subtypes.empty()) return;
    delete pointer.access;
    pointer.access = new SubtypePointerAccess<Pointer>(base);
    pointer.element = Type(build_type(type_slot<SubtypesOf>, typeid(SubtypesOf), &fill));
    pointer.send_only = nullptr;
  }
};

}  // namespace byname::detail
