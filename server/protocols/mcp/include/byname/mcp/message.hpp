#pragma once

#include <byname/codec/scratch.hpp>
#include <byname/http/metadata.hpp>

namespace byname::mcp {

/// The first has no handshake and no sessions. The rest have both, and serve tools alike.
inline constexpr std::array<std::string_view, 5> revisions{"2026-07-28", "2025-11-25", "2025-06-18",
                                                           "2025-03-26", "2024-11-05"};
inline constexpr std::string_view session_header = "mcp-session-id";

/// The protocol's own error codes.
inline constexpr int header_mismatch = -32020;
inline constexpr int unsupported_revision = -32022;

/// Why a message is refused; `code` is 0 if it is not.
struct Fault {
  int code = 0;
  Status reason;
};

/// One request or notification. Its views point into what `parse` and `check_headers` were given.
struct ClientMessage {
  /// After a fault, `id` is set if it could be read.
  Fault parse(std::string_view text, Scratch& scratch);
  /// HTTP's headers must say what the body does, since a proxy may have gone by them.
  Fault check_headers(const detail::HeaderBlock& headers);
  /// That the revision is known, and the request has what that demands.
  Fault check_revision() const;

  bool is_stateless() const { return revision == revisions[0] || method == "server/discover"; }
  bool calls_a_tool() const { return method == "tools/call"; }

  /// As it was written. Empty for a notification.
  std::string_view id;
  std::string_view method;
  /// What the request itself says that it follows.
  std::optional<std::string_view> revision;
  bool states_revision = false;
  bool states_capabilities = false;

  // Each method's parameters.
  std::optional<std::string_view> tool;
  std::optional<std::string_view> arguments;
  std::optional<std::string_view> cursor;
  std::optional<std::string_view> proposed_revision;
  std::optional<std::string_view> cancelled_id;
};

}  // namespace byname::mcp
