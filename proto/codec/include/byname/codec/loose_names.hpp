#pragma once

#include <algorithm>
#include <string_view>

// Names as callers spell them by the habits of their own languages.

namespace byname {

/// Whether two names differ only in case and in what parts their words: `pageSize`, `page_size`,
/// `Page-Size`.
bool spelled_alike(std::string_view a, std::string_view b);

/// The element whose `name` is spelled like `given`; null if none is, or if several are.
template <std::ranges::contiguous_range Named>
const std::ranges::range_value_t<Named>* only_one_like(const Named& all, std::string_view given) {
  const auto fits = [given](const auto& one) { return spelled_alike(one.name, given); };
  const auto found = std::ranges::find_if(all, fits);
  if (found == all.end() || std::any_of(found + 1, all.end(), fits)) return nullptr;
  return &*found;
}

}  // namespace byname
