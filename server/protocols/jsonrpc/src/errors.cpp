#include <fmt/format.h>

#include <byname/codec/json_rpc.hpp>
#include <byname/codec/json_string.hpp>
#include <byname/jsonrpc/errors.hpp>
#include <byname/schema/error_details.hpp>

namespace byname::detail {
namespace {

constexpr int first_server_error = -32000;

/// A method that throws UNIMPLEMENTED exists all the same.
bool is_unknown_method(const Failure& failure) {
  return failure.status.code() == Code::unimplemented && !failure.started;
}

std::string grpc_members(const Failure& failure) {
  const Code code = failure.status.code();
  StringOutput members;
  members.append(fmt::format(R"("code":{},"status":"{}"{})", static_cast<int>(code),
                             code_name(code), failure.started ? "" : R"(,"not_started":true)"));
  if (!failure.status.details().empty()) {
    members.append(R"(,"details":)");
    write_json_details(failure.status, members);
  }
  return members.take();
}

}  // namespace

int http_status_for(const Failure& failure) {
  switch (failure.status.code()) {
    case Code::invalid_argument:
    case Code::failed_precondition:
    case Code::out_of_range: return 400;
    case Code::unauthenticated: return 401;
    case Code::permission_denied: return 403;
    case Code::not_found: return 404;
    case Code::already_exists:
    case Code::aborted: return 409;
    case Code::resource_exhausted: return 429;
    case Code::cancelled: return 499;
    case Code::unimplemented: return is_unknown_method(failure) ? 404 : 501;
    case Code::unavailable: return 503;
    case Code::deadline_exceeded: return 504;
    default: return 500;
  }
}

int json_rpc_code_for(const Failure& failure) {
  const Code code = failure.status.code();
  if (is_unknown_method(failure)) return json_rpc::method_not_found;
  if (code == Code::invalid_argument) return json_rpc::invalid_params;
  if (code == Code::internal) return json_rpc::internal_error;
  return first_server_error - static_cast<int>(code);
}

void begin_json_rpc_error(std::string_view id, int code, const Status& reason, Output& output) {
  output.append(R"({"jsonrpc":"2.0",)");
  if (!id.empty()) output.append(fmt::format(R"("id":{},)", id));
  output.append(fmt::format(R"("error":{{"code":{},"message":)", code));
  write_json_string(reason.message(), output);
  output.append(R"(,"data":{)");
}

void write_json_rpc_error(std::string_view id, int code, const Failure& failure, Output& output) {
  begin_json_rpc_error(id, code, failure.status, output);
  output.append(grpc_members(failure) + "}}}");
}

void write_plain_error(const Failure& failure, Output& output) {
  output.append(R"({"error":{)" + grpc_members(failure) + R"(,"message":)");
  write_json_string(failure.status.message(), output);
  output.append("}}");
}

}  // namespace byname::detail
