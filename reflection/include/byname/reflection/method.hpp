#pragma once

#include <byname/reflection/builders.hpp>
#include <byname/reflection/context.hpp>
#include <byname/reflection/detail/copy_mark.hpp>
#include <byname/reflection/status.hpp>
#include <exception>
#include <functional>
#include <typeinfo>

namespace byname {

namespace detail {
class MethodTable;
}

/// What a C++ parameter is for. Those up to `inout` are named, and travel. `omissions` is a slot
/// after the C++ parameters, for each `Field::omission_bit`.
enum class Use : std::uint8_t { in, out, inout, context, sink, source, writer, omissions };
constexpr bool travels(Use use) { return use <= Use::inout; }
inline constexpr std::size_t max_parameters = 64;

struct Parameter {
  Use use = Use::in;
  /// The method only reads it, so a caller's own value can stand in for a copy.
  bool only_read = false;
  /// Its name, number and default. For a stream, only the item's type is set.
  Field field;
};

/// Everything that a thunk needs for one call.
struct Invocation {
  void* object = nullptr;
  /// An address for each C++ parameter. A stream's is room for a pointer.
  void* const* slots = nullptr;
  /// A live value to assign the result to. A method that returns a reference repoints it.
  void* result = nullptr;
  Context* context = nullptr;
  detail::Stream* stream = nullptr;
  /// Set by a result hook.
  Status status;
};

/// Thrown by a thunk, before the method runs, for an argument that its parameter cannot hold.
struct RefusedArgument {
  /// Among the method's parameters.
  std::size_t position = 0;
  std::string reason;
};

using Thunk = void (*)(const void* callable, Invocation& invocation);
/// The status for the exception, or success if it is not the translator's kind.
using Translator = std::function<Status(const std::exception_ptr& thrown)>;

/// One registered method: a record and a thunk. Immutable once its class is exposed.
struct Method {
  std::string name;
  std::string doc;
  std::vector<Parameter> parameters;
  /// After any result hook and `co_await`; the kind `none` for void.
  Type result;
  bool returns_bytes = false;
  bool concurrent = false;
  bool nonblocking = false;
  bool coroutine = false;
  bool read_only = false;
  bool independent = false;
  bool borrowed = false;
  /// Its result is not in its frame.
  bool returns_reference = false;
  bool takes_const_object = false;
  /// A caller needs every one of these.
  std::vector<std::string> roles;
  std::vector<Translator> translators;

  std::shared_ptr<const void> callable;
  Thunk thunk = nullptr;
  /// Most methods need no frame in process: `by_address` takes the addresses of their arguments.
  /// `direct` takes the arguments themselves, if the method is concurrent and has only a result.
  void (*direct)() = nullptr;
  const std::type_info* direct_signature = nullptr;
  void (*by_address)() = nullptr;
  /// Applied in order, these lead from the exposed object to the base that the thunk expects.
  std::vector<void* (*)(void*)> upcasts;
  /// A mistake that only running `def` could show, reported by `expose`.
  std::string mistake;

  /// The first parameter with this use, or null.
  const Parameter* find(Use use) const;
};

/// The part of `Class<T>` that does not depend on `T`.
class ClassInfo {
 public:
  /// Each with the class's roles and translators added.
  std::vector<Method> methods() const;
  const std::string& doc() const { return doc_; }

 protected:
  ClassInfo();
  ClassInfo(const ClassInfo&);
  ClassInfo& operator=(const ClassInfo&);
  ~ClassInfo();

  Method& add_method(std::string_view name);
  void add_inherited(const ClassInfo& base, void* (*upcast)(void*));
  /// Gives each own method the roles of an inherited one that it replaces, and then drops the
  /// inherited methods with these names.
  void restrict_inherited(std::span<const char* const> dropped);
  void add_role(std::string role);
  void add_translator(Translator translator);
  void set_doc(std::string text);

 private:
  friend class detail::MethodTable;
  template <class Described>
  friend struct Describe;
  struct KeptTable;

  /// What `build` returned when it was first called for this class as it is now. Thread-safe.
  std::shared_ptr<const void> table(FunctionRef<std::shared_ptr<const void>()> build) const;
  /// Leaves the table to what was exposed with it, and to copies of the class.
  void forget_table();

  detail::CopyMark made_by_;
  std::shared_ptr<KeptTable> table_;
  std::string doc_;
  std::vector<std::string> roles_;
  std::vector<Translator> translators_;
  std::vector<Method> own_;
  std::vector<Method> inherited_;
};

}  // namespace byname
