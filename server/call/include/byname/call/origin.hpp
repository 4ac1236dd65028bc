#pragma once

#include <byname/http/metadata.hpp>
#include <byname/reflection/context.hpp>

namespace byname::detail {

class KnownCallers;
class Share;

/// The other end of a connection.
struct Peer {
  std::string address;
  /// The name in its verified client certificate, if it showed one.
  std::optional<std::string> certificate_name;
  /// What it holds. Its lane sets this before any call is opened.
  mutable std::shared_ptr<Share> share;
};

/// One request, and so every call in it: who sent it and with what metadata. Once a call has been
/// opened with it, only the lane changes it, and only its identity.
struct Origin {
  std::shared_ptr<const Peer> peer;
  /// Every header but HTTP/2's pseudo-headers, with "-bin" values decoded.
  HeaderBlock metadata;
  /// For a call that adds metadata of its own: the request that carried it.
  std::shared_ptr<Origin> parent;

  /// What `Permit` last found, under that generation of the authenticator.
  std::shared_ptr<const Caller> caller;
  Status authentication;
  std::uint64_t authenticated_at = 0;

  static std::shared_ptr<Origin> make(std::shared_ptr<const Peer> peer) {
    auto origin = std::allocate_shared<Origin>(std::pmr::polymorphic_allocator(pooled_memory()));
    origin->peer = std::move(peer);
    return origin;
  }
};

/// Says who sent a request. Thread-safe, and quick: it runs on I/O threads.
class Authenticator {
 public:
  virtual ~Authenticator() = default;

  /// Never 0. It changes when earlier answers may no longer hold, so open streams are asked again.
  virtual std::uint64_t generation() const = 0;
  /// The caller, null for an anonymous one, or the refusal. `known` is the asking lane's.
  virtual Result<std::shared_ptr<const Caller>> authenticate(const Origin& origin,
                                                             KnownCallers& known) const = 0;
};

}  // namespace byname::detail
