// Connect and gRPC-Web: any timeout and body get an answer in the protocol's own form, and the same
// one however the body is split into frames.

#include <byname/codec/base64.hpp>
#include <byname/codec/json/members.hpp>
#include <byname/connect/connect_route.hpp>
#include <byname/http/messages.hpp>

#include "fuzz/route_trial.hpp"

namespace byname::detail {
namespace {

constexpr std::array<std::string_view, 7> content_types{
    "application/proto",        "application/json",     "application/connect+proto",
    "application/connect+json", "application/grpc-web", "application/grpc-web+json",
    "application/grpc-web-text"};

bool is_json_object(std::string_view text) {
  Scratch scratch;
  return !text.empty() && json::find_members(text, {}, scratch).ok();
}

/// Whole frames, of which only the last is the end.
bool is_framed(std::string_view body, bool connect) {
  while (body.size() >= message_prefix_size &&
         body.size() >= message_prefix_size + message_length(body.data())) {
    const auto flag = static_cast<unsigned char>(body[0]);
    const std::string_view message = pop_message(body).bytes;
    if (flag <= 1) continue;
    return body.empty() && (connect ? flag == 2 && is_json_object(message)
                                    : flag == 0x80 && message.starts_with("grpc-status:"));
  }
  return false;
}

void try_request(std::uint8_t choices, std::size_t frame_size, std::string_view body) {
  static auto& trial = *new RouteTrial(connect_route);
  const std::string_view type = content_types[(choices >> 3U) % content_types.size()];
  const std::string_view encoding = (choices & 1U) != 0 ? "gzip" : "";
  // So long that it never passes, if it is one at all.
  std::string timeout;
  if ((choices & 2U) != 0) timeout = "99999" + std::string(body.substr(0, frame_size % 8));
  const auto post = [&](std::size_t size) {
    return trial.post((choices & 4U) != 0 ? "/f.Echo/many" : "/f.Echo/one",
                      {{"content-type", type},
                       {"connect-timeout-ms", timeout},
                       {"content-encoding", encoding},
                       {"connect-content-encoding", encoding},
                       {"grpc-encoding", encoding}},
                      body, size);
  };
  const RouteTrial::Answer answer = post(body.size() + 1);
  const RouteTrial::Answer in_frames = post(frame_size);
  // Text is read a piece at a time, so which of two faults is met first depends on the pieces.
  if (type.ends_with("-text")) {
    Buffer room;
    const bool is_base64 = read_base64(body, room.reserve(base64_room(body))).has_value();
    if (answer.status != 200 || (is_base64 && answer != in_frames)) std::abort();
    return;
  }
  const bool connect = type.starts_with("application/connect");
  const bool well_formed = connect || type.starts_with("application/grpc")
                               ? answer.status == 200 && is_framed(answer.body, connect)
                               : answer.status == 200 || is_json_object(answer.body);
  if (!well_formed || answer != in_frames) std::abort();
}

}  // namespace
}  // namespace byname::detail

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  byname::detail::try_request(data[0], data[1] + 1,
                              {reinterpret_cast<const char*>(data) + 2, size - 2});
  return 0;
}
