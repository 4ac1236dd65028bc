#pragma once

#include <byname/call/origin.hpp>
#include <byname/grpc_host.hpp>

namespace byname::detail {

/// The function that a host's owner gave it, as the pipeline's authenticator.
class OwnersAuthenticator final : public Authenticator {
 public:
  explicit OwnersAuthenticator(GrpcHost::Authenticator identify) : identify_(std::move(identify)) {}

  void forget_answers() { ++generation_; }

  std::uint64_t generation() const override { return generation_; }
  Result<std::shared_ptr<const Caller>> authenticate(const Origin& origin) const override;

 private:
  GrpcHost::Authenticator identify_;
  std::atomic<std::uint64_t> generation_ = 1;
};

}  // namespace byname::detail
