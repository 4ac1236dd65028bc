#include "jwt_callers.hpp"

#include <algorithm>
#include <jwt/jwt.hpp>

namespace examples {
namespace {

/// cpp-jwt reads outside a table when it is given any other byte.
bool has_jwt_alphabet(std::string_view token) {
  return token.find_first_not_of(
             "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.") ==
         std::string_view::npos;
}

byname::Caller caller_of(const nlohmann::json& claims, const std::string& audience) {
  // It may be one name or a list, and iterating over one value gives that value.
  if (std::count(claims.at("aud").begin(), claims.at("aud").end(), nlohmann::json(audience)) == 0) {
    throw std::invalid_argument("another audience");
  }
  // Unsigned and of 32 bits, so that the clock can hold it.
  const auto seconds = std::min<std::uint64_t>(claims.at("exp").get<std::uint64_t>(), UINT32_MAX);
  return {.name = claims.at("sub").get<std::string>(),
          .roles = claims.value("roles", std::vector<std::string>()),
          .expires = std::chrono::sys_seconds(std::chrono::seconds(seconds))};
}

}  // namespace

byname::Authenticate jwt_callers(std::string public_key, std::string issuer, std::string audience) {
  return [public_key = std::move(public_key), issuer = std::move(issuer),
          audience = std::move(audience)](
             const byname::Credentials& sent) -> std::optional<byname::Caller> {
    if (!sent.token()) return std::nullopt;
    try {
      if (!has_jwt_alphabet(*sent.token())) throw std::invalid_argument("not base64url");
      namespace with = jwt::params;
      const jwt::jwt_object token =
          jwt::decode(std::string(*sent.token()), with::algorithms({"RS256"}),
                      with::secret(public_key), with::issuer(issuer));
      return caller_of(token.payload().create_json_obj(), audience);
    } catch (const jwt::TokenExpiredError&) {
      throw byname::Error(byname::Code::unauthenticated, "the token has expired");
    } catch (const std::exception&) {
      throw byname::Error(byname::Code::unauthenticated, "the token is not valid");
    }
  };
}

}  // namespace examples
