#pragma once

#include <byname/dispatch/detail/catalog.hpp>

namespace byname::detail {

/// Finds the few services that bear on one name of the protobuf schema, so that a request for
/// descriptors need not describe every object. Those are the service that brings the name, and any
/// that want the same names as it does, since a clash renames one of the two. Thread-safe.
class SchemaIndex {
 public:
  /// A service of `own` hides a built-in one of the same name.
  SchemaIndex(const Catalog& own, const Catalog& built_ins) : own_(own), built_ins_(built_ins) {}

  /// For a symbol or a file's name. It first catches up with what has changed since it was last
  /// asked.
  std::vector<std::shared_ptr<const Service>> services_for(std::string_view name,
                                                           const Caller* caller);

 private:
  /// A name that a service wants: its own, its package's or a type's.
  struct Claim {
    /// Without case or punctuation, which is how names that could clash come to be equal.
    std::string key;
    /// Tells apart the things that want the name. Many services may bring the same thing.
    std::size_t thing = 0;
    /// What a caller needs to see it.
    std::vector<std::string> roles;
    std::string service;

    auto operator<=>(const Claim&) const = default;
  };
  struct Indexed {
    std::weak_ptr<const Service> service;
    std::vector<std::set<Claim>::iterator> claims;
  };
  struct Search;

  std::shared_ptr<const Service> find(std::string_view service) const;
  void catch_up();
  void update(const std::string& name);
  /// Claims with only a key and a thing.
  std::vector<Claim> type_claims(const Signature& signature);

  const Catalog& own_;
  const Catalog& built_ins_;
  std::mutex mutex_;
  std::optional<std::uint64_t> generation_;
  std::map<std::string, Indexed> services_;
  std::set<Claim> claims_;
  std::map<const TypeData*, std::vector<Claim>> claims_of_types_;
};

}  // namespace byname::detail
