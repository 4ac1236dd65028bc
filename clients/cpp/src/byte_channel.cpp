#include <fmt/format.h>

#include <byname/client/detail/byte_channel.hpp>
#include <byname/schema/dispatcher.hpp>

namespace byname::detail::remote {

GrpcRoute route_to(const std::string& method) {
  std::string path = '/' + method;
  if (const auto dot = path.rfind('.'); dot != std::string::npos) path[dot] = '/';
  return {std::move(path)};
}

void for_each_header(std::string_view authorization, const GrpcRoute& route,
                     const EncodedRequest& request,
                     FunctionRef<void(std::string_view, std::string_view)> add) {
  if (!authorization.empty()) add("authorization", authorization);
  if (route.id != 0) add(v1::id_key, fmt::format_int(route.id).c_str());
  if (route.format == Format::json) add(v1::format_key, "json");
  if (!request.options) return;
  for (const auto& [key, value] : request.options->metadata) add(key, value);
}

}  // namespace byname::detail::remote
