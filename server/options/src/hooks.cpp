#include <algorithm>
#include <byname/reflection/names.hpp>
#include <byname/server/hooks.hpp>

namespace byname {

std::optional<std::string_view> SentMetadata::find(std::string_view key) const {
  std::string wanted(key);
  std::ranges::transform(wanted, wanted.begin(), &detail::lower);
  if (*keys_read_) (*keys_read_)->push_back(wanted);
  const auto found = std::ranges::find(entries_, std::string_view(wanted), &Entry::first);
  if (found == entries_.end()) return std::nullopt;
  return found->second;
}

std::optional<std::string_view> Credentials::token() const {
  return detail::bearer_token(authorization);
}

std::optional<std::string_view> detail::bearer_token(std::string_view authorization) {
  constexpr std::string_view scheme = "bearer ";
  const auto in_lower_case = [](char c) { return lower(c); };
  if (!std::ranges::equal(authorization.substr(0, scheme.size()), scheme, {}, in_lower_case)) {
    return std::nullopt;
  }
  return authorization.substr(
      std::min(authorization.find_first_not_of(' ', scheme.size()), authorization.size()));
}

}  // namespace byname
