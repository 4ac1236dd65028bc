#pragma once

#include <bit>
#include <boost/describe/bases.hpp>
#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/list.hpp>
#include <byname/reflection/type.hpp>
#include <string>
#include <type_traits>

namespace byname {

template <class T>
Type type_of();
class ClassInfo;

/// What can be said of a parameter or a member beyond its name and type.
struct FieldOptions {
  std::string name;
  std::string doc;
  std::vector<std::string> former_names;
  std::uint32_t number = 0;
  bool pinned = false;
  bool binary = false;

  /// The field as the wire sees it, with its number settled.
  Field make_field(Type type) const;
  /// What is wrong with these options for the field that they made, or nothing.
  std::string mistake_in(const Field& field) const;
};

/// The chained setters that `arg("n")` and a struct builder's `field(...)` share.
template <class Self>
class FieldSetters {
 public:
  FieldOptions options;

  Self& doc(std::string text) {
    options.doc = std::move(text);
    return self();
  }
  /// Pins the protobuf field number.
  Self& number(std::uint32_t pin) {
    options.number = pin;
    options.pinned = true;
    return self();
  }
  /// Keeps the number of an earlier name, and accepts its key. Name the oldest first.
  Self& was(std::string old) {
    options.former_names.push_back(std::move(old));
    return self();
  }
  /// Strings in this field are binary.
  Self& bytes() {
    options.binary = true;
    return self();
  }

 private:
  FieldSetters() = default;
  Self& self() { return static_cast<Self&>(*this); }
  friend Self;
};

class Member : public FieldSetters<Member> {
 public:
  Member(std::string name, Type type, std::size_t offset, bool read_only);
  Member& tag(std::string key, std::string value);

 private:
  friend class StructBuilder;
  Type type_;
  std::size_t offset_;
  bool read_only_;
  std::vector<std::pair<std::string, std::string>> tags_;
};

/// The part of `Struct<T>` that does not depend on `T`.
class StructBuilder {
 public:
  explicit StructBuilder(TypeData& data);
  ~StructBuilder();

  /// The message's name in schemas: `Item`, or `shop.v1.Item` to choose its package too.
  void name(std::string wire_name) { data_.wire_name = std::move(wire_name); }
  void doc(std::string text) { data_.doc = std::move(text); }
  /// Gives the type the methods of a `Class`, for `Type::methods` and `Type::implements`.
  void methods(const ClassInfo& methods);
  /// A member that is already there, to say more about it.
  Member& field(std::string_view name);
  /// Writes the members into the type.
  void finish();

 protected:
  Member& add(std::string name, Type type, std::size_t offset, bool read_only);
  /// One that is there already keeps its place.
  void add_subtype(const Subtype& subtype);

  /// Whether Boost.Describe lists any data member, public or not.
  bool lists_members_ = false;

 private:
  TypeData& data_;
  std::vector<std::unique_ptr<Member>> members_;
};

/// Describes a struct. It starts with the members that Boost.Describe lists, if it lists any.
template <class T>
class Struct : public StructBuilder {
 public:
  explicit Struct(TypeData& data) : StructBuilder(data) {
    namespace describe = boost::describe;
    if constexpr (describe::has_describe_members<T>::value) {
      add_all(describe::describe_members<T, describe::mod_public | describe::mod_inherited>());
      constexpr unsigned any = describe::mod_any_access | describe::mod_inherited;
      lists_members_ = !boost::mp11::mp_empty<describe::describe_members<T, any>>::value;
    }
  }

  using StructBuilder::field;
  template <class M, class Owner>
  Member& field(std::string name, M Owner::* member) {
    // In the Itanium ABI a pointer to a data member is its offset.
    const auto offset = std::bit_cast<std::size_t>(static_cast<M T::*>(member));
    return add(std::move(name), type_of<std::remove_const_t<M>>(), offset, std::is_const_v<M>);
  }

  /// Lets a `shared_ptr` or a `unique_ptr` to `T` travel as the class that it really leads to, like
  /// an optional variant of these. Unless `T` is abstract, it is itself the first alternative.
  template <class... Derived>
  void subtypes() {
    static_assert(std::has_virtual_destructor_v<T>,
                  "byname: a class with subtypes needs a virtual destructor");
    if constexpr (!std::is_abstract_v<T>) add_derived<T>();
    (add_derived<Derived>(), ...);
  }

 private:
  template <class Derived>
  void add_derived() {
    constexpr bool fits =
        std::is_convertible_v<Derived*, T*> && std::is_default_constructible_v<Derived>;
    static_assert(fits,
                  "byname: a subtype must derive publicly from its base, not be abstract, and have "
                  "a default constructor");
    if constexpr (fits) {
      add_subtype({type_of<Derived>(), &typeid(Derived),
                   []() -> void* { return static_cast<T*>(new Derived()); },
                   []() -> std::shared_ptr<void> {
                     return std::shared_ptr<T>(std::make_shared<Derived>());
                   }});
    }
  }

  template <template <class...> class List, class... Members>
  void add_all(List<Members...> /*members*/) {
    (field(Members::name, Members::pointer), ...);
  }
};

/// Describes an enumeration. It starts with the values that Boost.Describe lists, if it lists any.
template <class E>
class Enum {
 public:
  explicit Enum(TypeData& data) : data_(data) {
    if constexpr (boost::describe::has_describe_enumerators<E>::value) {
      add_all(boost::describe::describe_enumerators<E>());
    }
  }

  void name(std::string wire_name) { data_.wire_name = std::move(wire_name); }
  void doc(std::string text) { data_.doc = std::move(text); }
  /// Values are sets of the enumerators' bits.
  void flags() { data_.is_flags = true; }
  void value(std::string name, E value, std::string doc = {}) {
    data_.enumerators.push_back(
        {std::move(name), static_cast<std::int64_t>(value), std::move(doc)});
  }

 private:
  template <template <class...> class List, class... Values>
  void add_all(List<Values...> /*values*/) {
    (value(Values::name, Values::value), ...);
  }

  TypeData& data_;
};

}  // namespace byname
