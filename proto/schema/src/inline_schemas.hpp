#pragma once

#include "schemas.hpp"

namespace byname::json {

/// JSON Schemas in the plain form that language models' clients need: each has a `type`, and none
/// has a `$ref` or a choice of schemas. They hold in draft 2020-12, and also if read as draft 7.
class InlineSchemas final : public Schemas {
 public:
  /// What is read need only show one way to write each value. What is written must show all.
  enum class Direction : std::uint8_t { read, written };

  InlineSchemas(Direction direction, bool int64_as_strings)
      : read_(direction == Direction::read), int64_as_strings_(int64_as_strings) {}

  ObjectText of(Type type) override;

 private:
  ObjectText reference(Type type) override;
  ObjectText tuple(const std::vector<Type>& parts) override;
  std::optional<ObjectText> member(Type owner, const Field& field, const void* initial) override;
  ObjectText one_choice(Type variant);
  ObjectText any_rank(Type array);
  ObjectText long_integer(Type type) const;

  const bool read_;
  const bool int64_as_strings_;
  /// The named types that are being spelled, and those that have been.
  std::set<const TypeData*> open_;
  std::set<const TypeData*> spelled_;
  std::size_t count_ = 0;
};

}  // namespace byname::json
