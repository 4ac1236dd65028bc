#include "settings.hpp"

#include <fmt/format.h>
#include <sys/un.h>

#include <algorithm>
#include <byname/client/detail/byte_channel.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/status.hpp>
#include <byname/schema/dispatcher.hpp>
#include <charconv>

namespace byname::detail::remote {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view shared_memory_scheme = "shm:";

[[noreturn]] void refuse(const std::string& mistake) {
  throw Error(Code::invalid_argument, mistake);
}

bool is_printable(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

Destination destination_of(std::string_view address) {
  if (address.starts_with("unix:") || address.starts_with(shared_memory_scheme)) {
    const std::string_view scheme = address.substr(0, address.find(':') + 1);
    const std::string_view path = address.substr(scheme.size());
    if (path.empty() || path.size() >= sizeof sockaddr_un::sun_path ||
        path.find('\0') != std::string_view::npos) {
      refuse(
          fmt::format("expected a path of 1 to 107 bytes after {}, got {}", scheme, quoted(path)));
    }
    return {.host = "localhost", .port = 0, .path = std::string(path)};
  }
  std::string_view rest = address;
  if (rest.starts_with("https://") || rest.starts_with("http://")) {
    rest.remove_prefix(rest.find('/') + 2);
    if (rest.ends_with('/')) rest.remove_suffix(1);
  }
  std::optional<Destination> destination = host_and_port(rest, 443);
  if (!destination) {
    refuse("expected an address such as localhost:50051, unix:PATH or shm:PATH, got " +
           quoted(address));
  }
  return std::move(*destination);
}

std::shared_ptr<const TlsContext> tls_context_of(const ClientOptions& options) {
  if (options.tls_cert.empty() != options.tls_key.empty()) {
    refuse("a client certificate and its key go together");
  }
  try {
    return std::make_shared<const TlsContext>(
        ClientTlsFiles{options.tls_ca, options.tls_cert, options.tls_key});
  } catch (const std::runtime_error& error) {
    refuse(error.what());
  }
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

std::optional<Destination> host_and_port(std::string_view text, std::uint16_t usual_port) {
  // A bare port would be taken for an IPv4 address.
  if (text.find_first_not_of("0123456789") == std::string_view::npos || !is_printable(text) ||
      text.find_first_of("/ ") != std::string_view::npos) {
    return std::nullopt;
  }
  std::string_view host =
      text.substr(0, text.find(':', text.starts_with('[') ? text.find(']') : 0));
  Destination destination{.host = {}, .port = usual_port, .path = {}};
  if (host.size() < text.size()) {
    const char* const end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + host.size() + 1, end, destination.port);
    if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  destination.host = host.empty() ? "localhost" : host;
  return destination;
}

std::string as_url_host(const std::string& host) {
  return host.find(':') == std::string::npos ? host : '[' + host + ']';
}

ConnectionSettings::ConnectionSettings(std::string_view given_address, const ClientOptions& options)
    : address(trimmed(given_address)),
      destination(destination_of(address)),
      shares_memory(address.starts_with(shared_memory_scheme)),
      proxy(HttpProxy::for_server(destination)),
      authorization(authorization_of(options)),
      server_name(options.tls_server_name.empty() ? destination.host : options.tls_server_name),
      keepalive(keepalive_of(options)),
      max_reply_bytes(options.max_reply_bytes < 0 ? INT32_MAX : options.max_reply_bytes) {
  if (!is_printable(server_name)) refuse("the server's name is not printable ASCII");
  authority = as_url_host(server_name);
  if (destination.path.empty()) authority += fmt::format(":{}", destination.port);
  // A certificate never has the dot that ends a full name.
  if (server_name.ends_with('.')) server_name.pop_back();
  if (asks_for_tls(options) || address.starts_with("https://")) tls = tls_context_of(options);
}

bool asks_for_tls(const ClientOptions& options) {
  return options.tls || !options.tls_ca.empty() || !options.tls_cert.empty() ||
         !options.tls_key.empty() || !options.tls_server_name.empty();
}

std::chrono::nanoseconds keepalive_of(const ClientOptions& options) {
  if (options.keepalive.count() < 0) refuse("keepalive is a time, or 0 for none; it is negative");
  return std::min<std::chrono::nanoseconds>(options.keepalive, std::chrono::hours(500));
}

std::string authorization_of(const ClientOptions& options) {
  std::string_view token = options.token;
  if (token.starts_with(byte_order_mark)) token.remove_prefix(byte_order_mark.size());
  token = trimmed(token);
  if (!is_printable(token)) refuse("a token is one line of printable ASCII");
  return token.empty() ? "" : fmt::format("Bearer {}", token);
}

void normalize_metadata(Metadata& metadata) {
  constexpr std::array<std::string_view, 9> http_keys{
      "connection", "content-length",    "content-type", "host", "keep-alive", "proxy-connection",
      "te",         "transfer-encoding", "upgrade"};
  for (auto& [key, value] : metadata) {
    std::ranges::transform(key, key.begin(), lower);
    if (key.empty() ||
        key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string::npos) {
      refuse("the metadata key " + quoted(key) + " is not letters, digits, '-', '_' and '.'");
    }
    if (key == "authorization") refuse("give a token as the token option, not as metadata");
    if (key.starts_with("grpc-") || (key.starts_with("byname-") && key != v1::self_key) ||
        std::ranges::count(http_keys, key) > 0) {
      refuse("the metadata key " + quoted(key) + " is reserved");
    }
    if (!key.ends_with("-bin") && !is_printable(value)) {
      refuse("the value of " + quoted(key) + " is not printable ASCII; end its key in -bin");
    }
  }
}

}  // namespace byname::detail::remote
