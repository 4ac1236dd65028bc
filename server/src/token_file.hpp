#pragma once

#include <array>
#include <byname/reflection/context.hpp>
#include <map>
#include <unordered_map>

namespace byname::detail {

/// The callers of a `--tokens` file, whose format docs/security.md gives. It keeps only the SHA-256
/// digests of tokens, so the time that a lookup takes says nothing about any token.
class TokenFile {
 public:
  TokenFile() = default;
  /// Throws `std::runtime_error` with a line number, and with none of that line's text.
  explicit TokenFile(std::string text);

  /// Null if there is none.
  const Caller* by_token(std::string_view token) const;
  const Caller* by_certificate(std::string_view name) const;
  std::size_t size() const { return tokens_.size() + certificates_.size(); }

 private:
  using Digest = std::array<unsigned char, 32>;
  struct DigestHash {
    std::size_t operator()(const Digest& digest) const;
  };
  struct SameDigest {
    bool operator()(const Digest& a, const Digest& b) const;
  };

  static Digest digest_of(std::string_view token);
  static Digest read_digest(std::string_view word);
  void add(std::vector<std::string> words);

  std::unordered_map<Digest, Caller, DigestHash, SameDigest> tokens_;
  std::map<std::string, Caller, std::less<>> certificates_;
};

}  // namespace byname::detail
