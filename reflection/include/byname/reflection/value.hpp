#pragma once

#include <byname/reflection/scalars.hpp>
#include <byname/reflection/status.hpp>
#include <byname/reflection/type_of.hpp>

namespace byname {

/// A typed view of a value that lives elsewhere and must outlive it. It never boxes: walking and
/// reading allocate nothing. Bad use is a returned error that says what was asked of which type.
class Value {
 public:
  static constexpr unsigned settable = 1;
  /// Reached through a const member, a set or a pointer to const.
  static constexpr unsigned read_only = 2;
  /// Reached through a pointer, so it lies outside the value that the walk began at.
  static constexpr unsigned indirect = 4;

  /// No value. It stands for an argument left out, or a result that is not wanted.
  Value() = default;
  Value(Type type, void* address, unsigned flags = settable)
      : bits_(std::bit_cast<std::uintptr_t>(type) | flags), address_(address) {}

  /// Settable only when made from a non-const lvalue.
  template <class T>
  static Value of(T&& value) {
    using Plain = std::remove_cvref_t<T>;
    return {type_of<Plain>(), const_cast<Plain*>(std::addressof(value)),
            std::is_same_v<T, Plain&> ? settable : 0U};
  }

  bool valid() const { return static_cast<bool>(type()); }
  Type type() const { return std::bit_cast<Type>(bits_ & ~flag_bits); }
  Kind kind() const { return valid() ? type().kind() : Kind::none; }
  void* address() const { return address_; }
  unsigned flags() const { return bits_ & flag_bits; }
  bool can_set() const { return (flags() & (settable | read_only)) == settable; }

  /// The value itself, if its type is exactly `T`; otherwise null.
  template <class T>
  const T* get_if() const {
    return type() == type_of<T>() ? static_cast<const T*>(address_) : nullptr;
  }

  Result<bool> get_bool() const;
  /// Any integer or enumeration whose value fits.
  Result<std::int64_t> get_int() const;
  Result<std::uint64_t> get_uint() const;
  Result<double> get_float() const;
  /// A string's or bytes' contents, valid until the value changes.
  Result<std::string_view> get_string() const;

  /// Copies the described parts of a value of the same type, deeply.
  Status set(Value other) const;
  Status set_bool(bool value) const;
  Status set_int(std::int64_t value) const;
  Status set_uint(std::uint64_t value) const;
  Status set_float(double value) const;
  /// `text` may be part of the present contents. A view only points at it.
  Status set_string(std::string_view text) const;

  /// An optional or pointer that holds nothing. False for all other kinds.
  bool is_nil() const;
  /// What an optional, a pointer or a variant holds.
  Result<Value> elem() const;
  /// Makes an optional or pointer hold an initial value, and returns that.
  Result<Value> emplace() const;

  /// A struct's member or a tuple's element.
  Result<Value> field(std::size_t index) const;
  Result<Value> field(std::string_view name) const;

  /// Of a list, map, string or bytes; a struct's or tuple's count of fields.
  Result<std::size_t> size() const;
  Result<Value> index(std::size_t position) const;
  /// Adds a copy of `element` to a list that can grow.
  Status append(Value element) const;
  /// A map's value for `key`; NOT_FOUND if it has none.
  Result<Value> find(Value key) const;
  /// Puts copies of both into a map.
  Status insert(Value key, Value value) const;
  /// Visits a map's entries, or a list's elements with no key.
  Status for_each(FunctionRef<void(Value key, Value value)> visit) const;

  /// Deep equality of two values of one comparable type.
  Result<bool> equals(Value other) const;

 private:
  bool has_fields() const { return kind() == Kind::structure || kind() == Kind::tuple; }
  bool is_text() const { return kind() == Kind::string || kind() == Kind::bytes; }
  bool is_std_string() const {
    return &type().data() == detail::type_slot<std::string>.ready.load(std::memory_order_relaxed);
  }
  Value member(const Field& field) const {
    return {field.type, field.in(address_), flags() | (field.read_only ? read_only : 0U)};
  }
  Value part(Type part_type, const void* address, bool changeable) const {
    // As in C++, what a pointer or a span leads to is not const because the pointer is.
    const bool leads_out = type().data().is_pointer || type().data().is_view;
    return {part_type, const_cast<void*>(address),
            flags() | (leads_out ? settable | indirect : 0U) | (changeable ? 0U : read_only)};
  }

  // Static, so that a value stays in registers on the quick paths.
  [[gnu::cold]] static Status wrong_kind(std::string_view asked, Value value);
  [[gnu::cold]] static Status cannot_set(std::string_view asked, Value value, bool right_kind);
  [[gnu::cold]] static Status no_field(Value value, std::size_t index);
  [[gnu::cold]] static Status no_field(Value value, std::string_view name);
  [[gnu::cold]] static Status no_elem(Value value);
  [[gnu::cold]] static Status no_integer(std::string_view asked, Value value);
  Kind integer_kind() const {
    return kind() == Kind::enumeration ? type().element().kind() : kind();
  }
  template <class T>
  Result<T> get_integer(std::string_view asked) const;
  template <class T>
  Status set_integer(std::string_view asked, T number) const;

  static constexpr std::uintptr_t flag_bits = settable | read_only | indirect;
  static_assert(alignof(TypeData) > flag_bits);
  /// The type's pointer with the flags in its low bits, so that a value is two words.
  std::uintptr_t bits_ = 0;
  void* address_ = nullptr;
};

/// Owns one value of any type, on the heap.
class Box {
 public:
  /// Holds the type's initial value. The type must have one: `make` checks.
  explicit Box(Type type);
  Box(Box&& other) noexcept : type_(other.type_), address_(std::exchange(other.address_, {})) {}
  Box& operator=(Box&& other) noexcept {
    std::swap(type_, other.type_);
    std::swap(address_, other.address_);
    return *this;
  }
  ~Box();

  void* address() const { return address_; }
  Value value() const { return {type_, address_}; }

 private:
  Type type_;
  void* address_;
};

Result<Box> make(Type type);

/// Deep-copies the described parts of one value of `type` over another. Views stay views.
void copy_value(Type type, void* to, const void* from);
/// Orders two values of `type`: negative, zero or positive. Unordered maps compare by content.
int compare_values(Type type, const void* left, const void* right);

}  // namespace byname

#include <byname/reflection/detail/value_inline.hpp>
