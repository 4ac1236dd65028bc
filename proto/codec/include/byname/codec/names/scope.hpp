#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace byname::pb {

/// Hands out names that differ from each other.
class Scope {
 public:
  /// What else makes two names the same.
  enum class Ignoring : unsigned char { nothing, letter_case };

  explicit Scope(Ignoring ignoring = Ignoring::nothing) : ignoring_(ignoring) {}

  bool has(std::string_view name) const { return uses_.contains(key(name)); }
  /// `wanted`; or, if that is taken, `wanted_2`, `wanted_3` and so on.
  std::string claim(const std::string& wanted);
  /// Keeps a name from being handed out.
  void reserve(std::string_view name) { uses_.try_emplace(key(name), 1); }

 private:
  /// The name without what is ignored.
  std::string key(std::string_view name) const;

  Ignoring ignoring_;
  std::unordered_map<std::string, std::size_t> uses_;
};

/// `order_lines` gives `OrderLines`, as protoc does it for a map's entry.
std::string pascal_case(std::string_view name);

/// `package.name`, or only the name if there is no package.
std::string qualified(std::string_view package, std::string_view name);
/// All before the last dot, or nothing.
std::string package_of(std::string_view full_name);
std::string last_part_of(std::string_view full_name);

}  // namespace byname::pb
