#include <byname/grpc/open_call.hpp>
#include <byname/reflection/names.hpp>
#include <byname/schema/dispatcher.hpp>
#include <byname/schema/error_details.hpp>
#include <charconv>

namespace byname::detail {
namespace {

Status bad_metadata(Header header, std::string_view expected) {
  return {Code::invalid_argument, std::string(header.key) + ": expected " + std::string(expected) +
                                      ", got " + quoted(header.value)};
}

}  // namespace

Result<Call*> open_grpc_call(Lane& lane, std::string_view path, CallSpec spec,
                             CallObserver& observer) {
  for (const Header header : spec.origin->metadata) {
    const auto [key, value] = header;
    if (key == v1::format_key) {
      if (value != "json" && value != "protobuf") return bad_metadata(header, "json or protobuf");
      spec.format = value == "json" ? Format::json : Format::protobuf;
    } else if (key == v1::id_key) {
      const char* end = value.data() + value.size();
      const auto parsed = std::from_chars(value.data(), end, spec.id);
      if (parsed.ec != std::errc() || parsed.ptr != end) {
        return bad_metadata(header, "a decimal id");
      }
    }
  }
  const std::size_t slash = path.rfind('/');
  if (!path.starts_with('/') || slash == 0) {
    return Status(Code::unimplemented, "expected a path like /service/method, got " + quoted(path));
  }
  Buffer name(path.substr(1));
  name.data()[slash - 1] = '.';
  spec.name = name.view();
  return Call::open(lane, std::move(spec), observer);
}

void add_byname_trailers(const Status& status, bool started,
                         FunctionRef<void(std::string_view key, std::string_view value)> add) {
  if (!status.details().empty()) add(status_details_key, status_details_bytes(status));
  if (status.ok() || started) return;
  add(v1::not_started_key, "1");
  if (is_overload(status)) add(v1::overloaded_key, "1");
}

void add_grpc_ending(ReplyHeaders& trailers, const Status& status, bool started) {
  trailers.add_status(status);
  if (status.ok()) return;
  add_byname_trailers(status, started, [&trailers](std::string_view key, std::string_view value) {
    trailers.add_encoded(key, value);
  });
}

}  // namespace byname::detail
