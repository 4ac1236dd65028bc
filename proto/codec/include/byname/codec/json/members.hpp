#pragma once

#include <byname/codec/scratch.hpp>
#include <byname/reflection/status.hpp>
#include <span>

namespace byname::json {

/// A member to look for in an object, and what was found.
struct WantedMember {
  enum class Form : std::uint8_t {
    string,  ///< Gives its contents.
    object,  ///< Gives its text.
    any,     ///< Gives its text.
  };

  std::string_view key;
  Form form;
  /// Nothing if it is absent or `null`. It points into the object's text, or the scratch.
  std::optional<std::string_view> value = {};
};

/// Picks members out of a JSON object, for a protocol that lets the rest pass. Empty text has none.
/// One that is of the wrong form, or is given twice, is INVALID_ARGUMENT.
Status find_members(std::string_view object, std::span<WantedMember> wanted, Scratch& scratch);

}  // namespace byname::json
