#pragma once

#include <byname/codec/names/scope.hpp>
#include <map>
#include <set>

#include "type_at.hpp"

namespace byname::cli::python {

/// Which client a declaration is for, and whether for its batches.
struct Flavour {
  bool async = false;
  bool batch = false;

  /// What the names of its classes start with.
  std::string prefix() const { return std::string(async ? "Async" : "") + (batch ? "Batch" : ""); }
  Flavour direct() const { return {async, false}; }
};

/// Spells types in Python, and gathers the imports and the declarations that those need.
class TypeWriter {
 public:
  /// In a class's body a member hides any global of its name, so no global gets one of these.
  explicit TypeWriter(const std::set<std::string>& member_names);

  std::string spell(TypeAt type, Side side, Flavour flavour);
  /// A struct of a method's result and outputs, which has no name of its own.
  std::string spell_outputs(TypeAt type, const std::string& method, Flavour flavour);
  /// The class of a service's objects. It is for the caller to declare.
  const std::string& class_name(const std::string& service, Flavour flavour);
  /// The class of a call in a batch that gives such an object. It is for the caller to declare.
  const std::string& pending_name(const std::string& service, Flavour flavour);
  /// A global of the module, the same for each `key`, and named `wanted` if that is free.
  const std::string& global(const std::string& key, const std::string& wanted);
  /// Imports a name, and gives its spelling here.
  const std::string& imported(const std::string& module, const std::string& name);
  const std::string& typing(const std::string& name) { return imported("typing", name); }
  const std::string& builtin(const std::string& name) { return imported("builtins", name); }
  const std::string& abc(const std::string& name) { return imported("collections.abc", name); }
  std::string stub(std::string_view name);

  /// The services whose objects have been spelled.
  const std::set<std::string>& classes() const { return classes_; }
  std::string imports();
  std::string declarations() const;

 private:
  std::string spell_scalar(TypeAt type, Side side);
  std::string spell_enum(TypeAt type, Side side);
  std::string spell_map(TypeAt type, Side side, Flavour flavour);
  std::string spell_variant(TypeAt type, Side side, Flavour flavour);
  std::string spell_array(TypeAt type, Side side);
  std::string spell_callback(TypeAt type, Flavour flavour);
  std::string spell_struct(TypeAt type, Side side, Flavour flavour);
  std::string members(TypeAt type, Side side, Flavour flavour);

  pb::Scope scope_;
  std::map<std::string, std::string> globals_;
  /// What follows `import`, by module.
  std::map<std::string, std::set<std::string>> imports_;
  std::set<std::string> classes_;
  /// By the name that each declares.
  std::map<std::string, std::string> declarations_;
};

}  // namespace byname::cli::python
