#include "credential_files.hpp"

#include <byname/execution/log.hpp>
#include <byname/net/setting_file.hpp>
#include <byname/net/tls_context.hpp>

#include "token_file.hpp"

namespace byname::detail {
namespace {

/// Shared by all servers, so that a generation names one list of callers.
std::atomic<std::uint64_t> last_credentials_generation = 0;

std::shared_ptr<const TokenFile> read_callers(const std::string& path) {
  if (path.empty()) return std::make_shared<TokenFile>();
  const SettingFile file("--tokens", path);
  try {
    auto callers = std::make_shared<TokenFile>(file.text());
    if (callers->size() == 0) log(Severity::warning, "the --tokens file lists no callers");
    return callers;
  } catch (const std::runtime_error& error) {
    file.refuse(error.what());
  }
}

}  // namespace

CredentialFiles::CredentialFiles(Options options) : options_(std::move(options)) {
  if (options_.tls_cert.empty() != options_.tls_key.empty()) {
    throw std::runtime_error("--tls-cert and --tls-key go together; give both");
  }
  if (options_.tls_cert.empty() && !options_.tls_client_ca.empty()) {
    throw std::runtime_error("--tls-client-ca needs --tls-cert and --tls-key");
  }
  if (options_.authenticate) hook_.emplace(options_.authenticate, options_.allow_anonymous);
  reload();
}

void CredentialFiles::reload() {
  const std::lock_guard one_at_a_time(reloading_);
  auto callers = read_callers(options_.tokens);
  auto tls = options_.tls_cert.empty() ? nullptr
                                       : std::make_shared<TlsContext>(TlsFiles{
                                             options_.tls_cert, options_.tls_key,
                                             options_.tls_client_ca, options_.allow_anonymous});
  const std::lock_guard lock(mutex_);
  callers_ = std::move(callers);
  tls_ = std::move(tls);
  if (hook_) hook_->forget_answers();
  generation_ = ++last_credentials_generation;
}

void CredentialFiles::check_public_listener(const std::string& address) const {
  if (!identifies() && !options_.allow_anonymous) {
    throw std::runtime_error("--listen " + address +
                             " lets other machines call every method. Say who may with --tokens "
                             "FILE or --tls-client-ca FILE, or pass --allow-anonymous");
  }
  if ((!options_.tokens.empty() || hook_) && options_.tls_cert.empty()) {
    log(Severity::warning,
        "tokens cross the network unencrypted, unless a proxy adds TLS; see --tls-cert");
  }
}

std::shared_ptr<const TlsContext> CredentialFiles::tls() const {
  const std::lock_guard lock(mutex_);
  return tls_;
}

Result<std::shared_ptr<const Caller>> CredentialFiles::authenticate(const Origin& origin,
                                                                    KnownCallers& known) const {
  if (hook_ && options_.tokens.empty()) return hook_->authenticate(origin, known);
  // Each thread counts its own references to the list, so that calls write nothing shared.
  thread_local std::shared_ptr<std::shared_ptr<const TokenFile>> kept;
  thread_local std::uint64_t kept_generation = 0;
  if (kept_generation != generation()) [[unlikely]] {
    const std::lock_guard lock(mutex_);
    kept = std::make_shared<std::shared_ptr<const TokenFile>>(callers_);
    kept_generation = generation();
  }
  const TokenFile& callers = **kept;
  using Found = std::shared_ptr<const Caller>;

  const auto token = bearer_token(origin.metadata.find("authorization").value_or(""));
  if (token && !options_.tokens.empty()) {
    if (const Caller* caller = callers.by_token(*token)) return Found(kept, caller);
    Result<Found> other = hook_ ? hook_->authenticate(origin, known) : Found();
    if (other.ok() && *other == nullptr) return unknown_caller(origin);
    return other;
  }
  if (const auto& name = origin.peer->certificate_name) {
    if (const Caller* caller = callers.by_certificate(*name)) return Found(kept, caller);
    if (!hook_) return std::make_shared<const Caller>(Caller{*name, {}});
  }
  if (hook_) return hook_->authenticate(origin, known);
  if (options_.allow_anonymous) return Found();
  return unknown_caller(origin);
}

}  // namespace byname::detail
