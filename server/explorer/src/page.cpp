#include <algorithm>
#include <byname/explorer/page.hpp>

namespace byname::detail {
namespace {

using std::string_view_literals::operator""sv;

struct PageFile {
  /// Within server/explorer/.
  std::string_view name;
  std::string_view text;
};

constexpr std::array page_files{
#include "explorer_files.inc"
};

/// Only the server's own files load, no string can become markup or script, and no other site can
/// frame the Call button.
constexpr std::string_view page_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

const PageFile* find_page_file(std::string_view path) {
  constexpr std::string_view folder = "/explorer/";
  constexpr std::string_view front_page = "index.html";
  if (path != "/" && (!path.starts_with(folder) || path.ends_with(front_page))) return nullptr;
  const std::string_view name = path == "/" ? front_page : path.substr(folder.size());
  const auto* found = std::ranges::find(page_files, name, &PageFile::name);
  return found != page_files.end() ? found : nullptr;
}

std::string_view media_type_of(const PageFile& file) {
  if (file.name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (file.name.ends_with(".css")) return "text/css; charset=utf-8";
  return file.name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

bool asks_for_page(const Request& request) {
  const bool reads = request.method == "GET" || request.method == "HEAD";
  return reads && request.lane.options().explorer &&
         find_page_file(request.path_alone()) != nullptr;
}

std::unique_ptr<Exchange> serve_page(const Request& request, Responder& responder) {
  const PageFile* file = find_page_file(request.path_alone());
  const std::array<Header, 4> headers{{{"content-type", media_type_of(*file)},
                                       {"content-security-policy", page_policy},
                                       {"x-content-type-options", "nosniff"},
                                       {"cache-control", "no-cache"}}};
  responder.respond(200, headers, Buffer(file->text));
  return nullptr;
}

}  // namespace

const HttpRoute explorer_route{&asks_for_page, &serve_page};

}  // namespace byname::detail
