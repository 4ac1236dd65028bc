#include <byname/codec/loose_names.hpp>
#include <byname/reflection/names.hpp>

namespace byname {

bool spelled_alike(std::string_view a, std::string_view b) {
  const auto skip_gap = [](std::string_view& name) {
    name.remove_prefix(std::min(name.find_first_not_of("_- "), name.size()));
  };
  for (bool is_start = true;; is_start = false) {
    skip_gap(a);
    skip_gap(b);
    if (a.empty() || b.empty()) return a.empty() && b.empty() && !is_start;
    if (detail::lower(a.front()) != detail::lower(b.front())) return false;
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
}

}  // namespace byname
