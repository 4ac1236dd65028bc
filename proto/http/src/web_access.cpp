#include <algorithm>
#include <byname/http/web_access.hpp>
#include <byname/net/ascii.hpp>
#include <byname/reflection/names.hpp>

namespace byname::detail {
namespace {

std::string_view without_port(std::string_view host) {
  return host.starts_with('[') ? host.substr(0, host.find(']') + 1)
                               : host.substr(0, host.find(':'));
}

/// No name that DNS could answer for: a top-level domain is never digits.
bool is_address(std::string_view name) {
  return name.starts_with('[') ||
         std::ranges::all_of(name, [](char c) { return c == '.' || (c >= '0' && c <= '9'); });
}

}  // namespace

Status WebAccess::check_host(std::string_view host) const {
  if (!checks_host) return {};
  const std::string_view name = without_port(host);
  const auto matches = [name](std::string_view entry) {
    return entry == "*" || same_ignoring_case(without_port(entry), name);
  };
  if (is_address(name) || matches("localhost") || std::ranges::any_of(allowed_hosts, matches))
    return {};
  return {Code::permission_denied,
          "this server does not answer to the host " + quoted(name) + "; see --allow-host"};
}

Status WebAccess::check_origin(std::string_view origin, std::string_view host,
                               HeaderBlock& reply_headers) const {
  const auto matches = [origin](std::string_view entry) {
    if (entry.ends_with('/')) entry.remove_suffix(1);
    return entry == "*" || same_ignoring_case(entry, origin);
  };
  if (std::ranges::any_of(allowed_origins, matches)) {
    reply_headers.add("access-control-allow-origin", origin);
    reply_headers.add("access-control-expose-headers", "*");
    reply_headers.add("vary", "origin");
    return {};
  }
  // Either scheme, since a proxy in front may have ended TLS.
  const std::size_t scheme_end = origin.find("://");
  if (scheme_end != origin.npos && same_ignoring_case(origin.substr(scheme_end + 3), host)) {
    return {};
  }
  return {Code::permission_denied,
          "pages from " + quoted(origin) + " may not call this server; see --allow-origin"};
}

void add_preflight_headers(const HeaderBlock& request_headers, HeaderBlock& reply_headers) {
  reply_headers.add("access-control-allow-methods", "POST");
  reply_headers.add("access-control-max-age", "600");
  // Any header may be a call's metadata.
  const std::string_view asked =
      request_headers.find("access-control-request-headers").value_or("");
  if (!asked.empty()) reply_headers.add("access-control-allow-headers", asked);
}

}  // namespace byname::detail
