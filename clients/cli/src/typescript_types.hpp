#pragma once

#include <byname/codec/names/scope.hpp>
#include <map>

#include "type_at.hpp"

namespace byname::cli::typescript {

/// Spells types in TypeScript, and gathers the declarations of those that have names.
class TypeWriter {
 public:
  TypeWriter();

  std::string spell(TypeAt type, Side side);
  /// A struct's member, as a line of an interface.
  std::string member(TypeAt owner, const v1::FieldInfo& field, Side side);
  /// The `WireShape` by which the client converts a value.
  std::string shape(TypeAt type);
  /// The same for a struct that needs no name, such as a method's arguments.
  std::string fields_shape(TypeAt type);
  /// The interface for a service's objects. It is for the caller to declare.
  const std::string& class_name(const std::string& service);

  /// By service.
  const std::map<std::string, std::string>& classes() const { return classes_; }
  std::string type_declarations() const;
  std::string shape_declarations() const;

 private:
  const std::string& name_of(TypeAt type);
  std::string spell_struct(TypeAt type, Side side);
  std::string spell_enum(TypeAt type);
  std::string spell_map(TypeAt type, Side side);
  std::string spell_array(TypeAt type, Side side);

  pb::Scope scope_;
  /// By `makeup_of`.
  std::map<std::string, std::string> names_;
  /// By the struct's name.
  std::map<std::string, std::string> input_names_;
  std::map<std::string, std::string> classes_;
  /// By the name that each declares.
  std::map<std::string, std::string> types_;
  std::map<std::string, std::string> shapes_;
};

}  // namespace byname::cli::typescript
