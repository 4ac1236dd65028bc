#include <fmt/format.h>

#include <algorithm>
#include <byname/reflection/names.hpp>
#include <numeric>
#include <vector>

namespace byname {
namespace {

using detail::lower;

constexpr std::size_t longest_quoted = 120;

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

/// Edits from one name to the other, ignoring case. Swapping two neighbours is one edit.
std::size_t distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(older, last);
    std::swap(last, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = lower(a[i - 1]) == lower(b[j - 1]) ? 0 : 1;
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row[b.size()];
}

}  // namespace

std::string detail::folded(std::string_view name) {
  std::string result;
  for (const char c : name) {
    if (c != '_') result += lower(c);
  }
  return result;
}

bool is_identifier(std::string_view name) {
  return !name.empty() && is_letter(name.front()) &&
         std::ranges::all_of(name, [](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
}

bool is_dotted_name(std::string_view name) {
  for (auto dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.')) {
    if (!is_identifier(name.substr(0, dot))) return false;
    name.remove_prefix(dot + 1);
  }
  return is_identifier(name);
}

std::string Quote::operator()(std::string_view text) const {
  return fmt::format(fmt::runtime("{:?}{}"), text.substr(0, longest_quoted),
                     text.size() > longest_quoted ? "..." : "");
}

std::string suggestion(std::string_view unknown, std::span<const std::string_view> known) {
  std::size_t best = std::clamp<std::size_t>(unknown.size() / 3, 1, 4) + 1;
  std::string_view nearest;
  for (const std::string_view name : known) {
    // The whole of a dotted name's tail, such as "add" for "demo.Calculator.add", is near too.
    const bool is_tail = name.size() > unknown.size() && name.ends_with(unknown) &&
                         name[name.size() - unknown.size() - 1] == '.';
    const auto [shorter, longer] = std::minmax({name.size(), unknown.size()});
    if (!is_tail && longer - shorter > best) continue;
    // A shared start costs no edits, and is most of a dotted name.
    const auto [from, to] = std::ranges::mismatch(unknown, name);
    const std::size_t edits = is_tail ? 1 : distance({from, unknown.end()}, {to, name.end()});
    if (edits < best || (edits == best && !nearest.empty() && name < nearest)) {
      best = edits;
      nearest = name;
    }
  }
  return nearest.empty() ? std::string() : fmt::format("; did you mean \"{}\"?", nearest);
}

}  // namespace byname
