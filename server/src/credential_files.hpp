#pragma once

#include <byname/call/hook_authenticator.hpp>
#include <byname/server/options.hpp>
#include <mutex>

namespace byname::detail {

class TlsContext;
class TokenFile;

/// A server's certificate and its list of callers, as last read from their files. It asks
/// `Options::authenticate` about those whom the list lacks. Thread-safe.
class CredentialFiles final : public Authenticator {
 public:
  /// Throws `std::runtime_error` with the flag, the file and the fault.
  explicit CredentialFiles(Options options);

  /// Reads every file again. If it throws, as the constructor may, nothing has changed.
  void reload();

  /// Whether callers can show who they are.
  bool identifies() const {
    return hook_ || !options_.tokens.empty() || !options_.tls_client_ca.empty();
  }
  /// For a listener that other machines can reach: throws if it would serve just anyone unasked.
  void check_public_listener(const std::string& address) const;
  /// Null without TLS.
  std::shared_ptr<const TlsContext> tls() const;

  std::uint64_t generation() const override { return generation_.load(std::memory_order_acquire); }
  Result<std::shared_ptr<const Caller>> authenticate(const Origin& origin,
                                                     KnownCallers& known) const override;

 private:
  const Options options_;
  std::optional<HookAuthenticator> hook_;
  std::mutex reloading_;
  mutable std::mutex mutex_;
  std::shared_ptr<const TlsContext> tls_;
  std::shared_ptr<const TokenFile> callers_;
  std::atomic<std::uint64_t> generation_ = 0;
};

}  // namespace byname::detail
