#pragma once

#include <byname/memory/output.hpp>
#include <byname/reflection/status.hpp>

// How a call's outcome is spelled in JSON and in HTTP.

namespace byname::detail {

struct Failure {
  Status status;
  /// As in `Outcome`.
  bool started = false;
};

int http_status_for(const Failure& failure);
/// One of JSON-RPC's own codes where one fits, and otherwise -32000 less the gRPC code.
int json_rpc_code_for(const Failure& failure);

/// A JSON-RPC response object, up to its result's value.
inline void begin_json_rpc_result(std::string_view id, Output& output) {
  output.append(R"({"jsonrpc":"2.0","id":)");
  output.append(id);
  output.append(R"(,"result":)");
}
/// A JSON-RPC response object, up to the members of its error's data. `id` is JSON text, and is
/// left out if it is empty.
void begin_json_rpc_error(std::string_view id, int code, const Status& reason, Output& output);
/// A whole one.
void write_json_rpc_error(std::string_view id, int code, const Failure& failure, Output& output);
/// `{"error":{...}}`, for a plain call.
void write_plain_error(const Failure& failure, Output& output);

}  // namespace byname::detail
