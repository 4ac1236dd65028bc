#pragma once

#include <byname/reflection/signature.hpp>

// Methods as the tools of the Model Context Protocol.

namespace byname::mcp {

/// Widely used clients refuse a longer one.
inline constexpr std::size_t longest_tool_name = 64;

/// False for a method that reads a stream, or that cannot do without a callback.
bool is_tool(const Signature& signature);

/// The method's full name with a dash for each dot. A long one loses its middle to a hash, with two
/// dashes on each side, which no other name has. Agents' settings keep these: never change them.
std::string tool_name(std::string_view method);

/// A tool's structured result is always an object.
enum class ResultShape : std::uint8_t {
  empty,    ///< `{}`
  bare,     ///< The struct that the method gives.
  wrapped,  ///< `{"result": ...}`
  items,    ///< `{"items": [...], "complete": true}`
};
ResultShape result_shape(const Signature& signature);

/// The tool's entry in a list of them, as JSON.
std::string describe_tool(const Signature& signature, std::string_view service_doc,
                          bool int64_as_strings);

}  // namespace byname::mcp
