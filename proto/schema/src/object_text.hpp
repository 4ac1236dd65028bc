#pragma once

#include <fmt/ranges.h>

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

/// The members of an object. Those with an empty value are left out.
class ObjectText {
 public:
  ObjectText& add(std::string_view key, std::string_view json) {
    if (!json.empty()) members_.push_back(fmt::format("{}:{}", string_text(key), json));
    return *this;
  }
  ObjectText& add_string(std::string_view key, std::string_view text) {
    return text.empty() ? *this : add(key, string_text(text));
  }

  std::string text() const { return fmt::format("{{{}}}", fmt::join(members_, ",")); }

 private:
  std::vector<std::string> members_;
};

}  // namespace byname::json
