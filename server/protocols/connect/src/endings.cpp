#include "endings.hpp"

#include <byname/codec/base64.hpp>
#include <byname/codec/json_string.hpp>
#include <byname/grpc/open_call.hpp>
#include <byname/http/reply_headers.hpp>
#include <byname/reflection/names.hpp>
#include <byname/schema/error_details.hpp>
#include <map>

namespace byname::detail {
namespace {

constexpr char connect_end_flag = 0x02;
constexpr auto grpc_web_trailers_flag = static_cast<char>(0x80);

/// Appends a frame of whatever `write` appends.
void write_frame(char flag, Buffer& frames, FunctionRef<void()> write) {
  const std::size_t start = frames.size();
  append_message(frames, {});
  write();
  char* prefix = frames.data() + start;
  write_message_prefix(prefix, frames.size() - start - message_prefix_size, false);
  prefix[0] = flag;
}

void write_connect_detail(const ErrorDetail& detail, Output& output) {
  output.append(R"({"type":)");
  write_json_string(detail.name, output);
  output.append(R"(,"value":")");
  write_base64(detail.protobuf, output);
  while (output.view().ends_with('=')) output.set_size(output.size() - 1);
  output.push_back('"');
  if (!detail.json.empty()) output.append(R"(,"debug":)" + detail.json);
  output.push_back('}');
}

void write_connect_metadata(const HeaderBlock& metadata, Output& output) {
  ReplyHeaders as_text;
  as_text.add(metadata);
  std::map<std::string_view, std::vector<std::string_view>> values;
  for (const auto& [key, value] : as_text.list()) values[key].push_back(value);
  char before_key = '{';
  for (const auto& [key, texts] : values) {
    output.push_back(std::exchange(before_key, ','));
    write_json_string(key, output);
    output.push_back(':');
    char before_text = '[';
    for (const std::string_view text : texts) {
      output.push_back(std::exchange(before_text, ','));
      write_json_string(text, output);
    }
    output.push_back(']');
  }
  output.push_back('}');
}

}  // namespace

void write_connect_error(const Status& failure, Output& output) {
  output.append(R"({"code":")");
  // Connect spells this one as Go does.
  const Code code = failure.code();
  for (const char c : code == Code::cancelled ? "canceled" : code_name(code)) {
    output.push_back(lower(c));
  }
  output.append(R"(","message":)");
  write_json_string(failure.message(), output);
  std::string_view before_detail = R"(,"details":[)";
  for (const ErrorDetail& detail : failure.details()) {
    output.append(std::exchange(before_detail, ","));
    write_connect_detail(detail, output);
  }
  if (!failure.details().empty()) output.push_back(']');
  output.push_back('}');
}

HeaderBlock connect_trailers(const Outcome& outcome) {
  HeaderBlock trailers;
  add_byname_trailers(outcome.status, outcome.started,
                      [&trailers](std::string_view key, std::string_view value) {
                        // Connect's error holds them itself.
                        if (key != status_details_key) trailers.add(key, value);
                      });
  trailers.add(outcome.trailers);
  return trailers;
}

void write_connect_ending(const Outcome& outcome, Buffer& frames) {
  write_frame(connect_end_flag, frames, [&] {
    frames.push_back('{');
    if (!outcome.status.ok()) {
      frames.append(R"("error":)");
      write_connect_error(outcome.status, frames);
    }
    if (const HeaderBlock trailers = connect_trailers(outcome); !trailers.empty()) {
      frames.append(outcome.status.ok() ? R"("metadata":)" : R"(,"metadata":)");
      write_connect_metadata(trailers, frames);
    }
    frames.push_back('}');
  });
}

void write_grpc_web_ending(const Outcome& outcome, Buffer& frames) {
  ReplyHeaders trailers;
  add_grpc_ending(trailers, outcome.status, outcome.started);
  trailers.add(outcome.trailers);
  write_frame(grpc_web_trailers_flag, frames, [&] {
    for (const auto& [key, value] : trailers.list()) {
      frames.append(key);
      frames.push_back(':');
      frames.append(value);
      frames.append("\r\n");
    }
  });
}

}  // namespace byname::detail
