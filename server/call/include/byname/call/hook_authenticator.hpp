#pragma once

#include <atomic>
#include <byname/call/origin.hpp>
#include <byname/server/hooks.hpp>

namespace byname::detail {

/// The refusal of a request that shows no caller whom the server knows.
Status unknown_caller(const Origin& origin);

/// The program's `Options::authenticate`, as the pipeline's authenticator.
class HookAuthenticator final : public Authenticator {
 public:
  HookAuthenticator(Authenticate identify, bool allows_anonymous)
      : identify_(std::move(identify)), allows_anonymous_(allows_anonymous) {}

  void forget_answers() { ++generation_; }

  std::uint64_t generation() const override { return generation_; }
  Result<std::shared_ptr<const Caller>> authenticate(const Origin& origin,
                                                     KnownCallers& known) const override;

 private:
  const Authenticate identify_;
  const bool allows_anonymous_;
  std::atomic<std::uint64_t> generation_ = 1;
};

}  // namespace byname::detail
