#pragma once

#include <byname/call/origin.hpp>
#include <unordered_map>

namespace byname::detail {

/// A lane's memory of what `Options::authenticate` has said, so that a connection's token is
/// verified once. An answer is found only by a request that matches in all that the function read.
class KnownCallers {
 public:
  /// Null if there is no answer from that generation, or if it has expired.
  std::shared_ptr<const Caller> find(const Origin& origin, std::uint64_t generation);
  /// After `find`. `caller` has an expiry, and `keys` are the other metadata that were read.
  void add(const Origin& origin, std::span<const std::string> keys,
           std::shared_ptr<const Caller> caller);

 private:
  struct Answer {
    std::string peer;
    std::optional<std::string> certificate_name;
    std::vector<std::pair<std::string, std::optional<std::string>>> metadata;
    std::shared_ptr<const Caller> caller;
  };

  std::size_t answer_key(const Origin& origin) const;
  void forget_all();

  /// Metadata that the function has read, and so may tell one connection's callers apart.
  std::vector<std::string> telling_keys_{"authorization"};
  std::unordered_map<std::size_t, Answer> answers_;
  /// Of all that were added since it was last empty.
  std::size_t bytes_ = 0;
  std::uint64_t generation_ = 0;
};

}  // namespace byname::detail
