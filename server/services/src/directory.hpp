#pragma once

#include <byname/call/pipeline.hpp>
#include <byname/schema/descriptors.hpp>
#include <byname/services/schema_index.hpp>

namespace byname::detail {

/// What one caller may see, in name order: the program's services, then the built-in ones.
struct Visible {
  std::vector<ServiceSchema> services;
  std::size_t first_built_in = 0;
  /// Keeps the signatures alive.
  std::vector<std::shared_ptr<const Service>> owners;
};

/// What a server shows each caller of itself. Thread-safe.
class Directory {
 public:
  explicit Directory(const Pipeline& pipeline)
      : own_(pipeline.catalog()),
        built_ins_(pipeline.built_in_catalog()),
        index_(own_, built_ins_) {}

  /// Whether the service exists, and has a method that the caller may use.
  bool shows(std::string_view service, const Caller* caller) const;
  /// Leaves out the services none of whose methods' names could begin with `prefix`.
  Visible visible_to(const Caller* caller, std::string_view prefix = {}) const;
  /// Enough of what the caller may see to give the files of one symbol, or of one file's name.
  Descriptors descriptors_for(std::string_view name, const Caller* caller) const;

 private:
  const Catalog& own_;
  const Catalog& built_ins_;
  mutable SchemaIndex index_;
};

}  // namespace byname::detail
