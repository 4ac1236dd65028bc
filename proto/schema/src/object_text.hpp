#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <byname/codec/json_string.hpp>
#include <vector>

// Puts documents together from pieces of JSON text. For descriptions, where speed does not matter.

namespace byname::json {

inline std::string string_text(std::string_view text) {
  StringOutput output;
  write_json_string(text, output);
  return output.take();
}

inline std::string array_text(const std::vector<std::string>& elements) {
  return fmt::format("[{}]", fmt::join(elements, ","));
}

/// The members of an object. Those with an empty value are left out, and a key that is added again
/// takes the new value.
class ObjectText {
 public:
  ObjectText& add(std::string_view key, std::string_view json) {
    if (json.empty()) return *this;
    const auto old = std::ranges::find(members_, key, &Member::key);
    (old != members_.end() ? *old : members_.emplace_back()) =
        Member{std::string(key), std::string(json)};
    return *this;
  }
  ObjectText& add_string(std::string_view key, std::string_view text) {
    return text.empty() ? *this : add(key, string_text(text));
  }

  /// Empty if there is no such member.
  std::string_view get(std::string_view key) const {
    const auto found = std::ranges::find(members_, key, &Member::key);
    return found != members_.end() ? std::string_view(found->json) : std::string_view();
  }

  std::string text() const {
    std::vector<std::string> pairs;
    for (const auto& [key, json] : members_) pairs.push_back(string_text(key) + ':' + json);
    return fmt::format("{{{}}}", fmt::join(pairs, ","));
  }

 private:
  struct Member {
    std::string key;
    std::string json;
  };

  std::vector<Member> members_;
};

}  // namespace byname::json
