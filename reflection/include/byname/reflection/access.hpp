#pragma once

#include <byname/reflection/function_ref.hpp>
#include <cstddef>
#include <string_view>

// How compiled-once code reaches into values whose C++ type it does not know. Every `void*` is the
// address of a live value of the type that the accessor belongs to. Accessors are stateless or
// immutable, and live as long as their type. Those of a type that is `send_only` throw `Error` when
// they are asked to write.

namespace byname {

class Access {
 public:
  virtual ~Access() = default;
};

/// Kinds `string` and `bytes`.
class TextAccess : public Access {
 public:
  virtual std::string_view view(const void* text) const = 0;
  /// Copies `bytes`, or only points at them if the type is a view.
  virtual void assign(void* text, std::string_view bytes) const = 0;
  /// Keeps the first bytes, and returns them to be written. Not for a view.
  virtual char* resize(void* text, std::size_t size) const = 0;
};

/// What lists and maps share.
class ContainerAccess : public Access {
 public:
  virtual std::size_t size(const void* container) const = 0;
  /// Leaves an array as it is.
  virtual void clear(void* container) const = 0;
  /// What adding `key`, or a list's element, would cost beyond the usual, in comparisons: the keys
  /// that share its bucket in a hash table, or the moving of those after it in a flat container.
  virtual std::size_t collisions(const void* /*container*/, const void* /*key*/) const { return 0; }
};

/// Kind `list`. The style says which of the writing functions apply.
class ListAccess : public ContainerAccess {
 public:
  enum class Style : unsigned char {
    vector,     ///< Contiguous; grows by `resize` or `insert`.
    array,      ///< Contiguous; always holds `Type::length()` elements.
    view,       ///< Contiguous; `point`s at elements that something else owns.
    container,  ///< Grows by `insert` only: deque, list, set, multimap, vector<bool>.
  };

  virtual Style style() const = 0;
  /// Null where elements have no address (vector<bool>). Contiguous styles step by element size.
  virtual const void* at(const void* list, std::size_t index) const = 0;
  /// Whether an element may be changed where it lies: not in a set, nor through a const view.
  virtual bool mutable_elements() const = 0;
  /// Stops, and returns false, when `visit` does.
  virtual bool for_each(const void* list, FunctionRef<bool(const void*)> visit) const = 0;

  /// Returns the first element. Capacity grows geometrically.
  virtual void* resize(void* /*list*/, std::size_t /*size*/) const { return nullptr; }
  /// Moves `element` in, at the end where the container keeps order.
  virtual void insert(void* /*list*/, void* /*element*/) const {}
  virtual void point(void* /*list*/, void* /*elements*/, std::size_t /*size*/) const {}
};

/// Kind `map`.
class MapAccess : public ContainerAccess {
 public:
  virtual bool for_each(const void* map,
                        FunctionRef<bool(const void* key, const void* value)> visit) const = 0;
  /// The key's value, or null.
  virtual const void* find(const void* map, const void* key) const = 0;
  /// Moves `key` in and returns its value, reset to the initial one. Quickest in key order.
  virtual void* insert(void* map, void* key) const = 0;
};

/// Kind `optional`: optional, unique_ptr and shared_ptr.
class OptionalAccess : public Access {
 public:
  /// The value held, to be sent or copied, or null. Throws `Error` if a pointer leads to an object
  /// of a derived class, which would lose its own members.
  virtual const void* get(const void* optional) const = 0;
  /// The same, for looking at in place: a derived object is seen as its base.
  virtual const void* peek(const void* optional) const { return get(optional); }
  /// Replaces what is held with an initial value, and returns that.
  virtual void* emplace(void* optional) const = 0;
  virtual void reset(void* optional) const = 0;
};

/// Kind `variant`. Alternatives are the type's fields.
class VariantAccess : public Access {
 public:
  /// Past the last alternative if the variant lost its value to an exception.
  virtual std::size_t index(const void* variant) const = 0;
  virtual const void* get(const void* variant) const = 0;
  virtual void* emplace(void* variant, std::size_t index) const = 0;
};

/// Kind `converted`; `wire` is a value of `Type::element()`. Both run user code, which may throw.
class ConvertAccess : public Access {
 public:
  virtual void to_wire(const void* value, void* wire) const = 0;
  /// May move from `wire`.
  virtual void from_wire(void* wire, void* value) const = 0;
};

}  // namespace byname
