#pragma once

#include <byname/reflection/access.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

namespace byname {

enum class Kind : std::uint8_t {
  none,  ///< void and std::monostate
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  string,
  bytes,
  enumeration,  ///< `element()` is the underlying integer
  structure,
  tuple,  ///< pair, tuple and complex
  list,
  map,
  optional,
  variant,
  timestamp,
  duration,
  converted,  ///< travels as `element()`
  array,      ///< numbers with a shape; see array_access.hpp
  json,       ///< free-form; see json_access.hpp
};

std::string_view kind_name(Kind kind);
constexpr bool is_signed(Kind kind) { return kind >= Kind::int8 && kind <= Kind::int64; }
constexpr bool is_unsigned(Kind kind) { return kind >= Kind::uint8 && kind <= Kind::uint64; }
constexpr bool is_integer(Kind kind) { return is_signed(kind) || is_unsigned(kind); }
constexpr bool is_float(Kind kind) { return kind == Kind::float32 || kind == Kind::float64; }

/// How a value holds the object that it stands for.
enum class Ownership : std::uint8_t { none, shared, sole, copyable, borrowed };

struct CallbackType;
struct Enumerator;
struct Field;
struct Method;
struct ObjectClass;
struct TypeData;

/// One pointer to immutable data; safe to share between threads. Types live for the whole process,
/// but for a method's request and reply, which live as long as the method.
class Type {
 public:
  Type() = default;
  explicit Type(const TypeData* data) : data_(data) {}

  explicit operator bool() const { return data_ != nullptr; }
  /// A program and its plug-ins each have data of their own for a C++ type, which runs their own
  /// code. These are equal if they have the same name, layout and description.
  bool operator==(const Type& other) const;
  /// The same for equal types and for no others, as a key for tables.
  const TypeData* identity() const;
  const TypeData& data() const { return *data_; }

  Kind kind() const;
  /// For people: `int64`, `list<string>`, `shop::Item`.
  const std::string& name() const;
  std::size_t size() const;
  std::size_t alignment() const;

  /// What a list, array, map, optional, enumeration or converted type holds; otherwise no type.
  Type element() const;
  Type key() const;
  /// The length of a `std::array`; otherwise 0.
  std::size_t length() const;
  /// This type with conversions followed to what travels.
  Type wire() const;

  /// A struct's members, bases' first; a tuple's elements; a variant's alternatives.
  std::span<const Field> fields() const;
  const Field* find_field(std::string_view name) const;
  std::span<const Enumerator> enumerators() const;

  std::span<const Method> methods() const;
  const Method* find_method(std::string_view name) const;
  /// Whether this has each method of `other`, with the same parameter and result types.
  bool implements(Type other) const;
  /// Whether `Value::equals` sees all of a value: false if a struct within describes no members.
  bool comparable() const;
  /// Whether a value can point at memory that it does not own, as string_view and span do.
  bool borrows() const;

  /// The accessor of this type's kind.
  template <class KindAccess>
  const KindAccess& access() const;
  /// Builds the initial value in raw storage.
  void construct(void* address) const;
  void destroy(void* address) const;

 private:
  const TypeData* data_ = nullptr;
};

struct Field {
  std::string name;
  Type type;
  /// What codecs use: `type`, with strings as bytes if the field was marked binary.
  Type wire_type;
  std::size_t offset = 0;
  std::uint32_t number = 0;
  std::string doc;
  std::vector<std::string> former_names;
  std::vector<std::pair<std::string, std::string>> tags;
  /// A parameter's default, a value of `type`. Members keep their initial value and have none.
  std::shared_ptr<const void> default_value;
  /// For a parameter whose default only the compiler knows: the bit that its absence sets, in the
  /// word at that offset from its owner.
  std::uint64_t omission_bit = 0;
  std::size_t omissions_offset = 0;
  /// Its absence is an error: a parameter with no default, or a member that `starts_undefined`.
  bool required = false;
  bool is_member = false;
  /// Pinned below 20000 with no default: plain proto3, where absent means zero.
  bool implicit_presence = false;
  bool read_only = false;

  /// The tag's value, or an empty view.
  std::string_view tag(std::string_view key) const;
  /// Its address within a struct or a tuple.
  void* in(void* owner) const { return static_cast<std::byte*>(owner) + offset; }
  const void* in(const void* owner) const { return static_cast<const std::byte*>(owner) + offset; }
};

struct Enumerator {
  std::string name;
  std::int64_t value = 0;
  std::string doc;
};

/// A class that a pointer to its base may lead to. Both functions return the address of that base.
struct Subtype {
  Type type;
  const std::type_info* cpp_type = nullptr;
  void* (*make)() = nullptr;
  std::shared_ptr<void> (*make_shared)() = nullptr;
};

struct TypeData {
  /// The first data of an equal type, which another shared library made; otherwise null.
  const TypeData* same_as = nullptr;
  Kind kind = Kind::none;
  /// Copying its bytes copies it, and it needs no destroying.
  bool trivial = false;
  /// Its initial value is all zero bytes.
  bool starts_zeroed = false;
  /// Its constructor leaves its value undefined, as that of a fixed-size Eigen matrix does.
  bool starts_undefined = false;
  /// A string_view or a span.
  bool is_view = false;
  /// An enumeration whose values are sets of its enumerators' bits.
  bool is_flags = false;
  /// A struct over memory laid out elsewhere, such as a call's arguments in its frame.
  bool is_overlay = false;
  /// A pointer-like optional, whose target does not share its constness. Also the variant that
  /// such a pointer holds, if its class has subtypes.
  bool is_pointer = false;
  bool is_shared_pointer = false;
  bool points_to_const = false;
  Ownership ownership = Ownership::none;
  std::size_t size = 0;
  std::size_t alignment = 1;
  std::size_t length = 0;
  Type element;
  Type key;
  /// A multimap is a list of pairs, ordered or hashed by the value of this type that begins each.
  Type multimap_key;
  const Access* access = nullptr;
  /// Null if the type has no initial value.
  void (*construct)(const TypeData&, void*) = nullptr;
  /// Null if there is nothing to do.
  void (*destroy)(const TypeData&, void*) = nullptr;
  /// Move assignment; null if the type has none.
  void (*move)(const TypeData&, void* to, void* from) = nullptr;
  /// Copy assignment, for a converted type that cannot be copied by way of its wire type.
  void (*copy)(void* to, const void* from) = nullptr;
  /// Set on the string that an object travels as, and on the uint64 that a callback does.
  ObjectClass* object_class = nullptr;
  const CallbackType* callback = nullptr;
  /// An array's length along each axis, or `any_length`. Empty if it may have any rank.
  std::vector<std::int64_t> shape;
  std::vector<Subtype> subtypes;
  std::vector<Field> fields;
  /// An open-addressed table from a field's name to its index plus one; see `index_fields`.
  std::vector<std::uint32_t> field_table;
  std::vector<Enumerator> enumerators;
  std::shared_ptr<const std::vector<Method>> methods;
  /// Seconds a tick, for timestamps and durations; `element` is the tick count's type.
  std::int64_t tick_numerator = 1;
  std::int64_t tick_denominator = 1;
  std::string name;
  /// The compiler's name for it; empty for a type that is made at run time.
  std::string mangled_name;
  /// The name chosen for schemas, with its package if it has dots; empty to derive one from `name`.
  std::string wire_name;
  std::string doc;
  /// A mistake in the type's description, reported when a method that uses it is exposed.
  std::string mistake;
  /// Why a value can be sent but not received; null for most types, which go both ways.
  const char* send_only = nullptr;

  /// Fills `field_table`. Call it once `fields` is complete.
  void index_fields();
};

inline const TypeData* Type::identity() const {
  return data_ != nullptr && data_->same_as != nullptr ? data_->same_as : data_;
}
[[gnu::always_inline]] inline bool Type::operator==(const Type& other) const {
  if (data_ == other.data_) [[likely]] {
    return true;
  }
  return identity() == other.identity();
}
inline Kind Type::kind() const { return data_->kind; }
inline const std::string& Type::name() const { return data_->name; }
inline std::size_t Type::size() const { return data_->size; }
inline std::size_t Type::alignment() const { return data_->alignment; }
inline Type Type::element() const { return data_->element; }
inline Type Type::key() const { return data_->key; }
inline std::size_t Type::length() const { return data_->length; }
inline std::span<const Field> Type::fields() const { return data_->fields; }
inline std::span<const Enumerator> Type::enumerators() const { return data_->enumerators; }
inline Type Type::wire() const { return kind() == Kind::converted ? element().wire() : *this; }
inline void Type::construct(void* address) const { data_->construct(*data_, address); }
inline void Type::destroy(void* address) const {
  if (data_->destroy != nullptr) data_->destroy(*data_, address);
}
template <class KindAccess>
const KindAccess& Type::access() const {
  return static_cast<const KindAccess&>(*data_->access);
}

}  // namespace byname
