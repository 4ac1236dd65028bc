#pragma once

#include <byname/dispatch/detail/layout.hpp>
#include <byname/reflection/signature.hpp>
#include <map>

namespace byname::detail {

/// What a call in process must bring to need no frame. If the method always needs one, no call
/// matches.
struct InPlace {
  static constexpr std::size_t most_arguments = 8;
  /// Of its arguments, if none is an output.
  std::size_t count = SIZE_MAX;
  /// A `ByAddress` and its first argument: the method's own and its callable, or one that takes the
  /// turn or adds a context, and a `Binding`.
  void (*function)() = nullptr;
  const void* callable = nullptr;
  /// No type for void.
  Type result;
  std::array<Type, most_arguments> arguments;
  std::size_t count_with_outputs = SIZE_MAX;
  /// A bit for each argument that must be settable.
  unsigned outputs = 0;
  std::size_t context_position = 0;
};

/// What a method has to do with objects that travel as references, and with callbacks.
struct ObjectUse {
  /// The class of `self`; null for a method of a named object.
  const ObjectClass* receiver = nullptr;
  /// Every class among its arguments, its results and its callbacks' arguments.
  std::vector<const ObjectClass*> classes;
  bool takes_callbacks = false;
  bool gives_objects = false;
  CallerLink::Taking taking = CallerLink::Taking::move;

  bool any() const { return receiver != nullptr || takes_callbacks || !classes.empty(); }
};

/// One method of a class, with all that a call needs and that is the same for every instance.
class ServedMethod {
 public:
  /// Throws `std::invalid_argument` for a mistake in its registration.
  ServedMethod(Method definition, const ObjectClass* receiver);

  /// Its handle id under that service's name.
  std::uint64_t id_in(std::string_view service) const;

  /// `self` is its last parameter, and the first field of its request. It does not own its
  /// callable, which is to go with the last instance and not the last handle.
  Method method;
  const void* callable;
  const Layout& layout;
  /// With no service's name.
  Signature signature;
  std::vector<Type> argument_types;
  InPlace in_place;
  ObjectUse objects;

 private:
  void make_signature();

  std::shared_ptr<const TypeData> request_;
  std::shared_ptr<const TypeData> reply_;
  /// What follows the service's name in the canonical text.
  std::string id_text_;
};

/// A class's methods, checked and worked out once for all of its instances. Immutable.
class MethodTable {
 public:
  /// A table, and what keeps its methods callable.
  struct WithCallables {
    std::shared_ptr<const MethodTable> table;
    std::vector<std::shared_ptr<const void>> callables;
  };

  /// Builds it if the class is new or has changed. Throws `std::invalid_argument`, which names the
  /// method as one of `service`, for a mistake in its registration. `receiver` is the class whose
  /// methods they are, if its objects travel as references.
  static std::shared_ptr<const WithCallables> of(const ClassInfo& methods, std::string_view service,
                                                 const ObjectClass* receiver);

  const std::string& doc() const { return doc_; }
  /// In the order of their definition.
  std::span<const ServedMethod> methods() const { return methods_; }
  const ServedMethod* find(std::string_view name) const;
  /// The classes of objects that its methods mention, each once.
  std::span<const ObjectClass* const> classes() const { return classes_; }

 private:
  std::string doc_;
  std::vector<ServedMethod> methods_;
  std::vector<const ObjectClass*> classes_;
  std::map<std::string_view, const ServedMethod*> by_name_;
};

}  // namespace byname::detail
