#pragma once

#include <byname/codec/codec.hpp>
#include <byname/schema/descriptors.hpp>

namespace byname::detail {

/// What it takes to send, read and describe one type of detail. Made once, and never destroyed.
struct DetailType {
  /// Thread-safe.
  static const DetailType& of(Type type);
  /// Among the details that this program can send; null if none has the name.
  static const DetailType* named(std::string_view name);

  explicit DetailType(Type described);

  Type type;
  /// Why it cannot be a detail. The members after this are then empty.
  Status fault;
  /// The name that it has in a schema where nothing else wants that name.
  std::string name;
  std::unique_ptr<const Codec> protobuf;
  std::unique_ptr<const Codec> json;
  std::unique_ptr<const Codec> json_with_int64_strings;
  std::optional<Descriptors> descriptors;
};

}  // namespace byname::detail
