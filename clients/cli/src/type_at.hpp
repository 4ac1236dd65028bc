#pragma once

#include <byname/schema/dispatcher.hpp>

// What the command needs to know of a server's types.

namespace byname::cli {

/// An argument may leave members out, and has more spellings than a result.
enum class Side : std::uint8_t { argument, result };

/// One of a method's types. They must have passed `check_types`.
struct TypeAt {
  const std::vector<v1::TypeInfo>& all;
  std::uint32_t index;

  const v1::TypeInfo* operator->() const { return &all[index]; }
  TypeAt at(std::uint32_t other) const { return {all, other}; }
  TypeAt element() const { return at(all[index].element); }
  TypeAt key() const { return at(all[index].key); }
};

/// A C++ `char`, which is text in JSON and in the typed clients.
inline bool is_char(TypeAt type) { return type->name == "char" && type->kind.ends_with("int8"); }

/// Whether null is one of its values, so that an optional of it has to wrap what it holds.
inline bool holds_null(TypeAt type) {
  return type->kind == "optional" || type->kind == "void" || type->kind == "json";
}

/// Text that is the same for types of the same name and parts. Two types may share a C++ name.
std::string makeup_of(TypeAt type);

/// `shop::Page<int>` gives `ShopPageInt`.
std::string type_name(std::string_view name);

}  // namespace byname::cli
