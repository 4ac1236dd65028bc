// Reads a body as JSON-RPC, and compares each request with what Boost.JSON finds there.

#include <byname/codec/json_rpc.hpp>

#include "fuzz/json_reference.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace byname::testing {
namespace {

/// By their text, because Boost.JSON reads 0e400 as NaN, which equals nothing.
bool is_same(std::string_view text, const boost::json::value& expected) {
  const auto value = reference_parse(text);
  return value && serialize(*value) == serialize(expected);
}

void check_request(const json_rpc::RequestObject& request, const boost::json::value& expected) {
  if (!request.fault.empty()) {
    return require(reference_parse(request.id).has_value(), "an invalid request has an id");
  }
  const boost::json::object& members = expected.as_object();
  require(members.at("jsonrpc") == "2.0" && members.at("method").as_string() == request.method,
          "both read the same version and method");
  const auto* id = members.if_contains("id");
  require(id != nullptr ? is_same(request.id, *id) : request.id.empty(), "both read the same id");
  const auto* params = members.if_contains("params");
  require(params != nullptr && !params->is_null() ? is_same(request.params, *params)
                                                  : request.params.empty(),
          "both read the same params");
}

void check_envelope(std::string_view body) {
  Scratch scratch;
  json_rpc::Envelope envelope;
  const bool accepted = envelope.parse(body, scratch).ok();
  if (!accepted && envelope.failure != json_rpc::parse_error) return;
  const auto expected = reference_parse(body);
  require(accepted == expected.has_value(), "both agree on what is JSON");
  if (!accepted) return;
  if (!envelope.is_batch) return check_request(envelope.requests.at(0), *expected);
  require(envelope.requests.size() == expected->as_array().size(), "no call is lost");
  for (std::size_t i = 0; i < envelope.requests.size(); ++i) {
    check_request(envelope.requests[i], expected->as_array()[i]);
  }
}

}  // namespace
}  // namespace byname::testing

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  constexpr std::string_view valid =
      R"([{"jsonrpc":"2.0","method":"a\u00e9","params":{"b":[-1.5e3,true,null]},"id":"c"},)"
      R"( {"id":7,"params":[],"method":"d","jsonrpc":"2.0"}])";
  return seed % 64 == 0 ? valid.copy(reinterpret_cast<char*>(data), room)
                        : LLVMFuzzerMutate(data, size, room);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return byname::testing::run_check(data, size, byname::testing::check_envelope);
}
