#include "owners_authenticator.hpp"

#include <byname/execution/log.hpp>

namespace byname::detail {

Result<std::shared_ptr<const Caller>> OwnersAuthenticator::authenticate(
    const Origin& origin) const {
  GrpcHost::Credentials credentials{origin.peer->address,
                                    origin.peer->certificate_name,
                                    origin.metadata.find("authorization").value_or(""),
                                    {}};
  for (const auto [key, value] : origin.metadata) credentials.metadata.emplace_back(key, value);
  try {
    std::optional<Caller> caller = identify_(credentials);
    return caller ? std::make_shared<const Caller>(std::move(*caller)) : nullptr;
  } catch (const Error& refusal) {
    return Status(refusal.code(), refusal.what());
  } catch (...) {
    // Its text may hold the token, so that is neither sent nor logged.
    log(Severity::error, "the authenticator threw something that is not a byname::Error");
    return Status(Code::unauthenticated, "the credentials could not be checked");
  }
}

}  // namespace byname::detail
