#include <byname/call/hook_authenticator.hpp>
#include <byname/call/known_callers.hpp>
#include <byname/execution/log.hpp>

#include "reply_limits.hpp"

namespace byname::detail {

Status unknown_caller(const Origin& origin) {
  if (bearer_token(origin.metadata.find("authorization").value_or(""))) {
    return {Code::unauthenticated, "the token is not valid"};
  }
  return {Code::unauthenticated,
          "this server needs a token; send it as \"authorization: Bearer TOKEN\""};
}

Result<std::shared_ptr<const Caller>> HookAuthenticator::authenticate(const Origin& origin,
                                                                      KnownCallers& known) const {
  if (auto caller = known.find(origin, generation())) return caller;
  try {
    std::vector<SentMetadata::Entry> entries;
    for (const auto [key, value] : origin.metadata) entries.emplace_back(key, value);
    const Credentials sent{origin.peer->address, origin.peer->certificate_name,
                           origin.metadata.find("authorization").value_or(""), std::move(entries)};
    std::optional<Caller> found = identify_(sent);
    if (!found && allows_anonymous_) return std::shared_ptr<const Caller>();
    if (!found) return unknown_caller(origin);
    auto caller = std::make_shared<const Caller>(std::move(*found));
    const auto& keys = sent.metadata.keys_read();
    if (caller->expires && keys) known.add(origin, *keys, caller);
    return caller;
  } catch (const Error& refusal) {
    return presentable(refusal);
  } catch (...) {
    // Its text may hold the token, so that is neither sent nor logged.
    log(Severity::error, "the authenticator threw something that is not a byname::Error");
    return Status(Code::unauthenticated, "the credentials could not be checked");
  }
}

}  // namespace byname::detail
