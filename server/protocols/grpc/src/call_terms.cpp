#include <byname/grpc/call_terms.hpp>
#include <byname/grpc/open_call.hpp>
#include <byname/reflection/names.hpp>
#include <byname/schema/dispatcher.hpp>
#include <charconv>

namespace byname::detail {
namespace {

/// Up to eight digits and a unit.
Result<Clock::time_point> read_grpc_timeout(const Lane& lane, std::string_view text) {
  using namespace std::chrono_literals;
  static constexpr std::string_view letters = "HMSmun";
  static constexpr std::array<Clock::duration, 6> units{1h, 1min, 1s, 1ms, 1us, 1ns};
  std::uint64_t count = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || rest + 1 != text.data() + text.size() ||
      letters.find(*rest) == std::string_view::npos) {
    return Status(Code::internal, "grpc-timeout: expected digits and a unit, got " + quoted(text));
  }
  return lane.deadline_after(count, units[letters.find(*rest)]);
}

}  // namespace

const CallTerms::Keys CallTerms::grpc_keys{"grpc-encoding", "grpc-accept-encoding", "grpc-timeout",
                                           &read_grpc_timeout};

CallTerms::CallTerms(const HeaderBlock& headers, const Keys& names) : keys(names) {
  for (const auto [key, value] : headers) {
    if (key == keys.timeout) timeout = value;
    if (key == keys.encoding) encoding = value;
    if (key == keys.accepted_encodings) accepts_gzip |= value.find("gzip") != value.npos;
    if (key == "content-type") content_type = value;
    if (key == v1::bundles_key) takes_bundles = value == "1";
  }
  accepts_gzip |= encoding == "gzip";
}

Status CallTerms::check_encoding() const {
  if (!came_compressed() || encoding == "gzip" || encoding == "deflate") return {};
  return {Code::unimplemented, std::string(keys.encoding) +
                                   ": expected gzip, deflate or identity, got " + quoted(encoding)};
}

Result<Call*> CallTerms::open(const Request& request, Format format, CallObserver& observer) const {
  if (Status s = check_encoding(); !s.ok()) return s;
  CallSpec spec;
  spec.origin = request.origin;
  spec.format = format;
  if (!timeout.empty()) {
    const auto deadline = keys.read_timeout(request.lane, timeout);
    if (!deadline.ok()) return deadline.status();
    spec.deadline = *deadline;
  }
  return open_grpc_call(request.lane, request.path_alone(), std::move(spec), observer);
}

}  // namespace byname::detail
