#pragma once

#include <byname/dispatch/detail/layout.hpp>
#include <byname/reflection/signature.hpp>
#include <map>

namespace byname::detail {

/// What a call in process must bring to need no frame. If the method always needs one, no call
/// matches.
struct InPlace {
  static constexpr std::size_t most_arguments = 8;
  std::size_t count = SIZE_MAX;
  /// A `ByAddress` and its first argument: the method's own and its callable, or one that takes the
  /// turn first and a `Binding`.
  void (*function)() = nullptr;
  const void* callable = nullptr;
  /// No type for void.
  Type result;
  std::array<Type, most_arguments> arguments;
};

/// One method of a class, with all that a call needs and that is the same for every instance.
class ServedMethod {
 public:
  /// Throws `std::invalid_argument` for a mistake in its registration.
  explicit ServedMethod(Method definition);

  /// Its handle id under that service's name.
  std::uint64_t id_in(std::string_view service) const;

  /// It does not own its callable, which is to go with the last instance and not the last handle.
  Method method;
  const void* callable;
  const Layout& layout;
  /// With no service's name.
  Signature signature;
  std::vector<Type> argument_types;
  InPlace in_place;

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
  /// method as one of `service`, for a mistake in its registration.
  static std::shared_ptr<const WithCallables> of(const ClassInfo& methods,
                                                 std::string_view service);

  const std::string& doc() const { return doc_; }
  /// In the order of their definition.
  std::span<const ServedMethod> methods() const { return methods_; }
  const ServedMethod* find(std::string_view name) const;

 private:
  std::string doc_;
  std::vector<ServedMethod> methods_;
  std::map<std::string_view, const ServedMethod*> by_name_;
};

}  // namespace byname::detail
