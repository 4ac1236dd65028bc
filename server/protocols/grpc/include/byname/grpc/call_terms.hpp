#pragma once

#include <byname/call/call.hpp>
#include <byname/call/http_route.hpp>

namespace byname::detail {

/// What a request's headers ask of its call, in gRPC and the protocols that are modelled on it.
struct CallTerms {
  /// The headers that say so, which each of them names in its own way.
  struct Keys {
    std::string_view encoding;
    std::string_view accepted_encodings;
    std::string_view timeout;
    Result<Clock::time_point> (*read_timeout)(const Lane& lane, std::string_view text);
  };
  static const Keys grpc_keys;
  static constexpr std::string_view known_encodings = "identity,deflate,gzip";

  CallTerms(const HeaderBlock& headers, const Keys& names);

  /// Checks them, and opens the call that the request's path names.
  Result<Call*> open(const Request& request, Format format, CallObserver& observer) const;
  Status check_encoding() const;
  bool came_compressed() const { return encoding != "identity"; }

  const Keys& keys;
  std::string_view content_type;
  std::string_view encoding = "identity";
  std::string_view timeout;
  bool accepts_gzip = false;
  bool takes_bundles = false;
};

}  // namespace byname::detail
