#include "jwt_callers.hpp"

#include <jwt/jwt.hpp>

namespace examples {
namespace {

byname::Caller caller_of(const nlohmann::json& claims) {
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
      namespace with = jwt::params;
      const jwt::jwt_object token =
          jwt::decode(std::string(*sent.token()), with::algorithms({"RS256"}),
                      with::secret(public_key), with::issuer(issuer), with::aud(audience));
      return caller_of(token.payload().create_json_obj());
    } catch (const jwt::TokenExpiredError&) {
      throw byname::Error(byname::Code::unauthenticated, "the token has expired");
    } catch (const std::exception&) {
      throw byname::Error(byname::Code::unauthenticated, "the token is not valid");
    }
  };
}

}  // namespace examples
