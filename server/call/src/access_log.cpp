#include "access_log.hpp"

#include <spdlog/logger.h>

#include <byname/call/log_format.hpp>
#include <byname/codec/json_string.hpp>
#include <byname/reflection/names.hpp>

namespace byname::detail {
namespace {

/// The trace id of a W3C `traceparent`, which is version-trace-parent-flags in hex; or empty.
std::string_view trace_id_of(const Origin& origin) {
  const auto header = origin.metadata.find("traceparent");
  if (!header) return origin.parent ? trace_id_of(*origin.parent) : "";
  constexpr std::size_t shortest = 55;
  if (header->size() < shortest || (*header)[2] != '-') return {};
  const std::string_view id = header->substr(3, header->find('-', 3) - 3);
  const bool valid = id.size() == 32 && id.find_first_not_of("0123456789abcdef") == id.npos &&
                     id.find_first_not_of('0') != id.npos;
  return valid ? id : "";
}

}  // namespace

AccessLog::AccessLog(const Options& options)
    : logger_(logger().clone(std::string(access_logger_name))),
      json_(options.log_format == "json") {
  logger_->set_level(spdlog::level::info);
}

void AccessLog::write(std::string_view method, const Origin& origin, const Caller* caller,
                      Code code, std::chrono::nanoseconds duration) const {
  constexpr std::size_t longest_text = 256;
  Buffer line(json_ ? R"("message":"call")" : "call");
  const auto add_key = [&](std::string_view key) {
    line.append(json_ ? ",\"" : " ");
    line.append(key);
    line.append(json_ ? "\":" : "=");
  };
  const auto add = [&](std::string_view key, std::string_view text) {
    if (text.empty()) return;
    add_key(key);
    json_ ? write_json_string(text.substr(0, longest_text), line) : line.append(quoted(text));
  };
  add("method", method);
  add("code", code_name(code));
  add_key("seconds");
  line.append(fmt::format("{:.6f}", std::chrono::duration<double>(duration).count()));
  add("peer", origin.peer->address);
  if (caller != nullptr) add("caller", caller->name);
  add("trace_id", trace_id_of(origin));
  logger_->log(spdlog::level::info, line.view());
}

}  // namespace byname::detail
