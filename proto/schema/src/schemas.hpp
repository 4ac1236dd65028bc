#pragma once

#include <byname/reflection/signature.hpp>
#include <map>
#include <optional>
#include <set>

#include "object_text.hpp"

namespace byname::json {

/// JSON Schemas (draft 7) for types. Structs, enumerations, converted types and arrays of any rank
/// are defined once, under distinct names, and referred to as OpenRPC's components.
class Schemas {
 public:
  virtual ~Schemas() = default;

  virtual ObjectText of(Type type);
  /// With the field's doc, and with `initial`, which may be null, as its default.
  ObjectText of(const Field& field, const void* initial);

  const ObjectText& definitions() const { return definitions_; }

 protected:
  /// For the types that have a name.
  virtual ObjectText reference(Type type);
  virtual ObjectText tuple(const std::vector<Type>& parts);
  /// Nothing for a field that `structure` is to leave out.
  virtual std::optional<ObjectText> member(Type owner, const Field& field, const void* initial);
  ObjectText structure(Type type);

 private:
  ObjectText array(Type type);
  ObjectText map(Type type);
  ObjectText variant(Type type);

  std::map<const TypeData*, std::string> names_;
  std::set<std::string> taken_;
  ObjectText definitions_;
};

bool is_callback(const Field& field);
/// Whether one request in JSON can call it: it reads no stream, and can do without callbacks.
bool can_be_called(const Signature& signature);

/// An array of values that match `items`.
ObjectText array_schema(const ObjectText& items);
ObjectText typed(std::string_view json_type);
ObjectText with_length(ObjectText array, std::size_t length);
ObjectText closed_object(const ObjectText& properties);
ObjectText enumeration_schema(Type type);

}  // namespace byname::json
