#include <algorithm>
#include <byname/codec/names/scope.hpp>
#include <byname/reflection/names.hpp>
#include <utility>

namespace byname::pb {

std::string Scope::claim(const std::string& wanted) {
  std::size_t& uses = uses_[key(wanted)];
  if (++uses == 1) return wanted;
  for (;; ++uses) {
    std::string numbered = wanted + '_' + std::to_string(uses);
    if (uses_.try_emplace(key(numbered), 1).second) return numbered;
  }
}

std::string Scope::key(std::string_view name) const {
  std::string key(name);
  if (ignoring_ == Ignoring::letter_case) std::ranges::transform(key, key.begin(), &detail::lower);
  return key;
}

std::string pascal_case(std::string_view name) {
  std::string result;
  bool starts_word = true;
  for (const char c : name) {
    const bool raises = std::exchange(starts_word, c == '_') && c >= 'a' && c <= 'z';
    if (c != '_') result += raises ? static_cast<char>(c - 'a' + 'A') : c;
  }
  return result;
}

std::string qualified(std::string_view package, std::string_view name) {
  return package.empty() ? std::string(name) : std::string(package) + '.' + std::string(name);
}

std::string package_of(std::string_view full_name) {
  const std::size_t dot = full_name.rfind('.');
  return std::string(full_name.substr(0, dot == std::string_view::npos ? 0 : dot));
}

std::string last_part_of(std::string_view full_name) {
  return std::string(full_name.substr(full_name.rfind('.') + 1));
}

}  // namespace byname::pb
