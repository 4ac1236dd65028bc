#pragma once

#include <byname/reflection/status.hpp>
#include <byname/reflection/type_of.hpp>

namespace byname {

/// A typed view of a value that lives elsewhere and must outlive it. It never boxes, and allocates
/// only to report bad use: a returned error that says what was asked of which type.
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
      : type_(type), address_(address), flags_(flags) {}

  /// Settable only when made from a non-const lvalue.
  template <class T>
  static Value of(T&& value) {
    using Plain = std::remove_cvref_t<T>;
    return {type_of<Plain>(), const_cast<Plain*>(std::addressof(value)),
            std::is_same_v<T, Plain&> ? settable : 0U};
  }

  bool valid() const { return static_cast<bool>(type_); }
  Type type() const { return type_; }
  Kind kind() const { return valid() ? type_.kind() : Kind::none; }
  void* address() const { return address_; }
  unsigned flags() const { return flags_; }
  bool can_set() const { return (flags_ & (settable | read_only)) == settable; }

  /// The value itself, if its type is exactly `T`; otherwise null.
  template <class T>
  const T* get_if() const {
    return type_ == type_of<T>() ? static_cast<const T*>(address_) : nullptr;
  }

  Result<bool> get_bool() const;
  /// Any integer or enumeration whose value fits.
  Result<std::int64_t> get_int() const;
  Result<std::uint64_t> get_uint() const;
  Result<double> get_float() const;
  /// A string's or bytes' contents, valid until the value changes.
  Result<std::string_view> get_string() const;

  /// Copies a value of the same type, deeply.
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
  Result<Value> field(std::size_t index) const {
    if (!has_fields() || index >= type_.fields().size()) [[unlikely]]
      return no_field(index);
    return member(type_.fields()[index]);
  }
  Result<Value> field(std::string_view name) const {
    const Field* found = has_fields() ? type_.find_field(name) : nullptr;
    if (found == nullptr) [[unlikely]]
      return no_field(name);
    return member(*found);
  }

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
  Value member(const Field& field) const {
    return {field.type, static_cast<std::byte*>(address_) + field.offset,
            flags_ | (field.read_only ? read_only : 0U)};
  }
  Value part(Type type, const void* address, bool changeable) const;
  Status no_field(std::size_t index) const;
  Status no_field(std::string_view name) const;

  Type type_;
  void* address_ = nullptr;
  unsigned flags_ = 0;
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
