#pragma once

#include <boost/container/small_vector.hpp>
#include <byname/codec/codec.hpp>
#include <optional>

#include "json/document.hpp"

// A variant may be written bare, without the key that names its alternative. Most bare values show
// by their first token which alternative they are. The others are read once for each that they
// might be.

namespace byname::json {

class Footprints;

using Alternatives = boost::container::small_vector<const Field*, 8>;

/// What can be seen of a value without reading it.
struct Glimpse {
  /// All of a scalar, or an opening bracket.
  std::string_view token;
  /// An object's first key, if it has one with no escapes.
  std::optional<std::string_view> first_key;
};
Glimpse glimpse_of(Item& item);

/// The alternatives that the value might be, bare.
Alternatives candidates_for(Type variant, const Glimpse& value);
/// The candidate that a scalar is, if that is clear with no trial; otherwise null.
const Field* sure_fit(const Alternatives& candidates, std::string_view token);
/// Whether an object whose key is exactly an alternative's name can only be the tagged form.
bool has_distinct_tags(Type variant);
/// Whether a scalar is written as `type` writes it, and needs no leniency.
bool is_plain(Type type, std::string_view token);
/// Whether the token is an integer, and the kind a float that cannot hold it exactly.
bool is_rounded(Kind kind, std::string_view token);

/// Shared by the readings that one input needs.
struct Trials {
  /// Bytes read and decoded in them. Nested variants multiply it, so it has a limit.
  std::size_t work = 0;
  /// The current reading has met a scalar that was not `is_plain`.
  bool is_loose = false;
  /// Whether it rounded an integer to a float.
  bool has_rounded = false;
};

/// In decoder.cpp. A variant at the root is read only in its tagged form.
Status decode_on_trial(Type type, const Footprints& footprints, std::string_view text, void* value,
                       Decoding& decoding, Trials& trials);

/// One variant's value that may have several readings.
struct Choice {
  Type variant;
  std::string_view text;
  bool may_be_tagged;
  const Alternatives& candidates;
};

/// Takes the tagged reading if it fits, and otherwise the only alternative that does.
Status decode_by_trial(const Choice& choice, const Footprints& footprints, void* value,
                       Decoding& decoding, Trials& trials);

}  // namespace byname::json
