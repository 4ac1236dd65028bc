#pragma once

#include <byname/server/hooks.hpp>

namespace examples {

/// Accepts JSON Web Tokens that the issuer signed with RS256 for this audience. The claim "sub"
/// names the caller, "roles" lists any roles, and "exp" is required. `public_key` is PEM text.
byname::Authenticate jwt_callers(std::string public_key, std::string issuer, std::string audience);

}  // namespace examples
