#pragma once

#include <byname/codec/names/scope.hpp>
#include <byname/schema/descriptors.hpp>
#include <unordered_set>

namespace byname::pb {

/// Where a message or a service is declared.
struct Declaration {
  std::string full_name;
  /// The file's name without `.proto`.
  std::string file;
};

/// The names of a schema's files and top-level symbols. When two want one name, a service comes
/// before a chosen name, that before one derived from C++, and that before a method's messages.
/// The order in which services and methods were registered changes nothing.
class SchemaNames {
 public:
  /// `services` and their methods are in name order.
  explicit SchemaNames(std::span<const ServiceSchema> services);

  /// The named types of each file.
  const std::vector<std::vector<Type>>& groups() const { return groups_; }
  /// Of a named type, a timestamp or a duration.
  const Declaration& of(Type type) const;
  const Declaration& of_service(const std::string& name) const { return services_.at(name); }
  /// A free top-level name, for a method's request or reply.
  std::string claim(const std::string& wanted) { return symbols_.claim(wanted); }

 private:
  /// Makes the name's prefix a package. A part that is already a message or a service cannot be
  /// one, so from there on the name is joined by underscores.
  std::string open_package(std::string full_name);
  Declaration declare(const std::string& full_name);

  Scope symbols_;
  std::unordered_set<std::string> packages_;
  Scope files_{Scope::Ignoring::letter_case};
  std::vector<std::vector<Type>> groups_;
  Declaration timestamp_;
  Declaration duration_;
  std::unordered_map<const TypeData*, Declaration> types_;
  std::unordered_map<std::string, Declaration> services_;
};

}  // namespace byname::pb
