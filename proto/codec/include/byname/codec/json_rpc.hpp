#pragma once

#include <byname/codec/scratch.hpp>
#include <byname/reflection/status.hpp>
#include <vector>

namespace byname::json_rpc {

inline constexpr std::size_t max_batch_calls = 1000;

/// JSON-RPC 2.0's own error codes.
inline constexpr int parse_error = -32700;
inline constexpr int invalid_request = -32600;
inline constexpr int method_not_found = -32601;
inline constexpr int invalid_params = -32602;
inline constexpr int internal_error = -32603;

/// One request. Its views point into the body or the scratch that `Envelope::parse` was given.
struct RequestObject {
  std::string_view method;
  /// As it was written. Empty for a notification.
  std::string_view id;
  /// An object or an array as it was written, or empty.
  std::string_view params;
  /// Why this is no valid request; empty if it is one. An invalid request always has an id.
  std::string_view fault;
};

/// The requests in one HTTP body. Using an envelope again reuses its memory.
struct Envelope {
  /// Checks all of the body. After a failure nothing in it may run, and `failure` is its code.
  /// Parameters may nest `max_nesting` deep, as they may without an envelope.
  Status parse(std::string_view body, Scratch& scratch);
  /// Reads a large, lone request without going through its params. If they then decode, the body
  /// was sound and `parse` would have given the same; if not, only `parse` can say what is wrong.
  /// False for any other body.
  bool skim(std::string_view body, Scratch& scratch);

  std::vector<RequestObject> requests;
  bool is_batch = false;
  int failure = 0;
};

}  // namespace byname::json_rpc
