#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace byname {

class Type;
template <class T>
Type type_of();

/// A described struct that travels with an error; see `Error::detail`. A copy shares its value.
struct ErrorDetail {
  using TypeOf = Type (*)();

  /// The struct as the program gave it. Both are null in a detail that came from a server.
  TypeOf type = nullptr;
  std::shared_ptr<const void> value;

  // The rest is filled in when it is sent or received.

  /// The full name of its protobuf message, such as "sql.SqlInfo".
  std::string name;
  std::string protobuf;
  /// Empty if this program does not know its type.
  std::string json;
  /// Reads `protobuf` as a value of the type; null if it is not one.
  std::shared_ptr<const void> (*decode)(const ErrorDetail&, Type) = nullptr;
};

namespace detail {

bool add_detail_type(ErrorDetail::TypeOf type);
/// Every type that the program or a plug-in of it can give to `Error::detail`, latest first.
std::vector<ErrorDetail::TypeOf> detail_types();
/// Set as the program starts, so that a replica can describe a detail which it has never sent.
template <class T>
inline const bool is_detail_type = add_detail_type(&type_of<T>);

std::shared_ptr<const void> find_detail(std::span<const ErrorDetail> details,
                                        ErrorDetail::TypeOf type);

template <class T>
std::optional<T> find_detail(std::span<const ErrorDetail> details) {
  const std::shared_ptr<const void> found = find_detail(details, &type_of<T>);
  if (!found) return std::nullopt;
  return *static_cast<const T*>(found.get());
}

template <class T>
ErrorDetail make_detail(T value) {
  static_assert(std::is_class_v<T>, "byname: an error's detail must be a described struct");
  static_cast<void>(&is_detail_type<T>);
  ErrorDetail made;
  made.type = &type_of<T>;
  made.value = std::make_shared<const T>(std::move(value));
  return made;
}

}  // namespace detail
}  // namespace byname
