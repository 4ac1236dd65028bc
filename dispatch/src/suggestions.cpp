#include <algorithm>
#include <byname/dispatch/catalog.hpp>
#include <byname/reflection/names.hpp>

// A slip leaves a name's beginning or its end intact. So the method that was meant lies near the
// name in one of two orders: by beginnings, or by endings.

namespace byname::detail {
namespace {

/// With no more methods than this, all are compared, which also mends slips at both ends.
constexpr std::size_t few_methods = 128;

/// Offers `take` the entries on each side of `place`, until it has accepted a few.
template <class Container, class Take>
void offer_neighbours(const Container& all, typename Container::const_iterator place,
                      const Take& take) {
  const auto offer = [&take](auto next, const auto& end) {
    constexpr int wanted = 2;
    constexpr int most_offered = 64;
    for (int taken = 0, offered = 0; next != end && taken < wanted && offered < most_offered;
         ++next, ++offered) {
      if (take(*next)) ++taken;
    }
  };
  offer(place, all.end());
  offer(std::make_reverse_iterator(place), all.rend());
}

}  // namespace

bool Catalog::ByEnding::operator()(std::string_view a, std::string_view b) const {
  const auto [in_a, in_b] = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend(),
                                          [](char x, char y) { return lower(x) == lower(y); });
  if (in_a != a.rend() && in_b != b.rend()) return lower(*in_a) < lower(*in_b);
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

Catalog::Bindings Catalog::methods_like(std::string_view name, Filter visible) const {
  Bindings found;
  const auto take_method = [&](std::string_view method) {
    const std::shared_ptr<const Binding>& binding = by_name_.at(method);
    if (!visible(*binding)) return false;
    found.push_back(binding);
    return true;
  };
  const auto take_service = [&](const Services::value_type& entry) {
    const std::size_t before = found.size();
    for (const auto& binding : entry.second->bindings()) {
      if (visible(*binding)) found.emplace_back(entry.second, binding.get());
    }
    return found.size() > before;
  };
  const std::shared_lock lock(mutex_);
  if (by_ending_.size() <= few_methods) {
    std::ranges::for_each(by_ending_, take_method);
  } else {
    offer_neighbours(services_, services_.lower_bound(name), take_service);
    offer_neighbours(by_ending_, by_ending_.lower_bound(name), take_method);
  }
  return found;
}

Status unknown_method(std::string_view name, std::initializer_list<const Catalog*> catalogs,
                      Catalog::Filter visible) {
  Catalog::Bindings near;
  for (const Catalog* catalog : catalogs) {
    std::ranges::move(catalog->methods_like(name, visible), std::back_inserter(near));
  }
  std::vector<std::string_view> names;
  for (const auto& binding : near) names.emplace_back(binding->name);
  return {Code::unimplemented, "unknown method " + quoted(name) + suggestion(name, names)};
}

}  // namespace byname::detail
