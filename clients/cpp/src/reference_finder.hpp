#pragma once

#include <byname/schema/dispatcher.hpp>

namespace byname::detail::remote {

/// A copy of a class's name that lasts as long as the process.
const std::string& lasting_class_name(const std::string& name);

/// Finds the references in a message by the server's own types, since the caller's may skip some.
class ReferenceFinder {
 public:
  using Found = FunctionRef<void(std::string_view reference, const std::string& class_name)>;

  /// `types` must outlive the finder.
  ReferenceFinder(const std::vector<v1::TypeInfo>& types, std::uint32_t root);

  bool may_find_any() const { return !classes_.empty(); }
  /// Goes as far as the bytes are well formed.
  void find(std::string_view message, Found found) const;

 private:
  void in_field(std::uint32_t type, std::string_view record, int depth, Found found) const;
  /// For an element, a key, a value or an alternative, which must fill exactly one record.
  void in_part(std::uint32_t type, std::string_view record, int depth, Found found) const;
  void in_wrapper(std::uint32_t type, std::string_view message, int depth, Found found) const;

  const std::vector<v1::TypeInfo>& types_;
  std::uint32_t root_;
  /// For each type that is an object, its class. Empty if the root leads to none.
  std::vector<const std::string*> classes_;
};

}  // namespace byname::detail::remote
