#pragma once

#include <byname/schema/dispatcher.hpp>
#include <deque>
#include <map>

namespace byname::detail::remote {

/// The most heap that one reply, item or callback's arguments may take once decoded.
inline constexpr std::size_t largest_decoded = std::size_t{2} << 30U;

/// Makes types that are laid out as the caller's and travel as the server's: with its field
/// numbers, its widths, and bytes where it has bytes. They live as long as the adapter.
class TypeAdapter {
 public:
  enum class Direction : std::uint8_t { sent, received };

  /// `remote` must outlive the adapter.
  TypeAdapter(const std::vector<v1::TypeInfo>& remote, Direction direction)
      : remote_(remote), direction_(direction) {}

  /// Returns `local`. Throws `std::invalid_argument` if it cannot travel in this direction.
  Type checked(Type local) const;
  /// Whether any type that it has adapted holds a `Remote`.
  bool has_remotes() const { return has_remotes_; }

  /// Throws `std::invalid_argument`, with the path and both types, if they do not match.
  Type adapt(Type local, std::uint32_t index, const std::string& path);

  /// A `local` value at `offset`, under the server's name and number.
  Field adapt_field(Type local, std::size_t offset, const v1::FieldInfo& remote,
                    const std::string& path);

  /// A message of such fields.
  Type message(std::vector<Field> fields);

 private:
  /// No type if `local` is neither such an array nor a contiguous list of its elements.
  Type adapt_array(Type local, const v1::TypeInfo& remote);
  Type adapt_number(Type local, Type remote);
  void adapt_members(TypeData& data, const v1::TypeInfo& remote, const std::string& path);
  void adapt_contents(TypeData& data, const v1::TypeInfo& remote, const std::string& path);
  /// A type laid out as `local`, which `access` shows as holding an `element`.
  Type wrap(Type local, Kind kind, Type element, std::unique_ptr<const Access> access);

  const std::vector<v1::TypeInfo>& remote_;
  Direction direction_;
  bool has_remotes_ = false;
  std::map<std::pair<const TypeData*, std::uint32_t>, Type> adapted_;
  std::deque<TypeData> types_;
  std::vector<std::shared_ptr<const void>> kept_;
};

}  // namespace byname::detail::remote
