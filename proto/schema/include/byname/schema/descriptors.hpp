#pragma once

#include <byname/reflection/signature.hpp>

namespace byname {

struct ServiceSchema {
  std::string name;
  std::string doc;
  std::vector<const Signature*> methods;
};

/// Protobuf descriptors for some services, matching what `protobuf_codec` reads and writes. Types
/// whose names would clash get distinct ones. Immutable once built; it keeps nothing of its input.
class Descriptors {
 public:
  explicit Descriptors(std::span<const ServiceSchema> services);
  ~Descriptors();

  /// Serialized FileDescriptorProtos: the one that defines the symbol (a service, method, message,
  /// enum or field), then all that it imports, transitively. Empty if there is no such symbol.
  std::vector<std::string> files_for_symbol(std::string_view symbol) const;
  /// The same, starting from a file's name.
  std::vector<std::string> files_for_name(std::string_view file_name) const;

 private:
  struct Files;
  std::unique_ptr<const Files> files_;
};

}  // namespace byname
