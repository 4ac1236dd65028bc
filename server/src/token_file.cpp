#include "token_file.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <byname/reflection/scalars.hpp>
#include <sstream>

namespace byname::detail {
namespace {

/// Also catches a line whose name and token have changed places, before the token is logged.
constexpr std::size_t shortest_token = 16;
constexpr std::string_view digest_prefix = "sha256:";

/// UTF-8 with plain spaces and line ends, from a file as any editor or shell may have saved it.
std::string plain_text(std::string text) {
  if (const bool little = text.starts_with("\xFF\xFE"); little || text.starts_with("\xFE\xFF")) {
    std::u16string units;
    const auto byte = [&text](std::size_t at) { return static_cast<unsigned char>(text[at]); };
    for (std::size_t i = 0; i + 1 < text.size(); i += 2) {
      units +=
          static_cast<char16_t>(little ? byte(i + 1) << 8U | byte(i) : byte(i) << 8U | byte(i + 1));
    }
    text = boost::locale::conv::utf_to_utf<char>(units);
  }
  for (const std::string_view space : {"\uFEFF", "\u00A0", "\u200B"}) {
    boost::replace_all(text, space, " ");
  }
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

/// Words lie between spaces or commas, or within quotes. One that starts with # starts a comment.
std::vector<std::string> words_of(std::string_view line) {
  constexpr std::string_view gaps = " \t,";
  std::vector<std::string> words;
  while (true) {
    line.remove_prefix(std::min(line.find_first_not_of(gaps), line.size()));
    if (line.empty() || line.front() == '#') return words;
    const std::size_t quotes = line.front() == '"' || line.front() == '\'' ? 1 : 0;
    const std::size_t end = line.find_first_of(quotes != 0 ? line.substr(0, 1) : gaps, 1);
    if (quotes != 0 && end == std::string_view::npos) {
      throw std::runtime_error("a quote is not closed");
    }
    words.emplace_back(line.substr(quotes, end - quotes));
    line.remove_prefix(words.back().size() + 2 * quotes);
  }
}

}  // namespace

TokenFile::TokenFile(std::string text) {
  std::istringstream lines(plain_text(std::move(text)));
  std::string line;
  for (std::size_t number = 1; std::getline(lines, line); ++number) {
    try {
      if (auto words = words_of(line); !words.empty()) add(std::move(words));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error("line " + std::to_string(number) + ": " + error.what());
    }
  }
}

void TokenFile::add(std::vector<std::string> words) {
  if (words.size() < 2 || words[0].empty()) {
    throw std::runtime_error("expected a caller's name, then a token, then any roles");
  }
  Caller caller{words[0], {words.begin() + 2, words.end()}};
  std::ranges::sort(caller.roles);
  caller.roles.erase(std::ranges::unique(caller.roles).begin(), caller.roles.end());
  if (boost::iequals(words[1], "certificate")) {
    if (!certificates_.emplace(words[0], std::move(caller)).second) {
      throw std::runtime_error("an earlier line has the same certificate name");
    }
  } else if (!tokens_.emplace(read_digest(words[1]), std::move(caller)).second) {
    throw std::runtime_error("an earlier line has the same token");
  }
}

TokenFile::Digest TokenFile::read_digest(std::string_view word) {
  if (boost::istarts_with(word, digest_prefix)) {
    word.remove_prefix(digest_prefix.size());
    Digest digest{};
    if (word.size() != 2 * digest.size() ||
        word.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
      throw std::runtime_error("expected 64 hex digits after sha256:");
    }
    boost::algorithm::unhex(word.begin(), word.end(), digest.begin());
    if (digest == digest_of("")) throw std::runtime_error("that is the digest of an empty token");
    return digest;
  }
  if (word.size() < shortest_token) {
    throw std::runtime_error(
        "the token, which is the second word, is under 16 characters; "
        "`openssl rand -hex 24` makes a good one");
  }
  if (!std::ranges::all_of(word, [](char c) { return c > ' ' && c <= '~'; })) {
    throw std::runtime_error("a token must be printable ASCII with no spaces");
  }
  return digest_of(word);
}

const Caller* TokenFile::by_token(std::string_view token) const {
  const auto found = tokens_.find(digest_of(token));
  return found != tokens_.end() ? &found->second : nullptr;
}

const Caller* TokenFile::by_certificate(std::string_view name) const {
  const auto found = certificates_.find(name);
  return found != certificates_.end() ? &found->second : nullptr;
}

TokenFile::Digest TokenFile::digest_of(std::string_view token) {
  // Fetching the algorithm and making a context cost several times the digest itself.
  static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  thread_local const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                                EVP_MD_CTX_free);
  Digest digest{};
  if (!context || EVP_DigestInit_ex2(context.get(), sha256, nullptr) != 1 ||
      EVP_DigestUpdate(context.get(), token.data(), token.size()) != 1 ||
      EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL cannot compute SHA-256");
  }
  return digest;
}

std::size_t TokenFile::DigestHash::operator()(const Digest& digest) const {
  return load<std::size_t>(digest.data());
}

bool TokenFile::SameDigest::operator()(const Digest& a, const Digest& b) const {
  return CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace byname::detail
