#include <algorithm>
#include <byname/dispatch/detail/catalog.hpp>
#include <byname/reflection/names.hpp>

// A slip leaves a name's beginning or its end intact. So the service that was meant lies near the
// name in one of two orders: by beginnings, or by endings. A method's name that comes without its
// service's is sought in each class.

namespace byname::detail {
namespace {

/// With no more methods than this, all are compared, which also mends slips at both ends.
constexpr std::size_t few_methods = 128;
constexpr int most_classes_searched = 256;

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
  const auto take_method = [&](const Binding* binding) {
    if (visible(*binding)) found.push_back(binding->shared());
  };
  const auto take_service = [&](const Services::value_type& entry) {
    const std::size_t before = found.size();
    std::ranges::for_each(entry.second->bindings(), take_method);
    return found.size() > before;
  };
  const std::shared_lock lock(mutex_);
  if (method_count_ <= few_methods) {
    std::ranges::for_each(services_, take_service);
    return found;
  }
  offer_neighbours(services_, services_.lower_bound(name), take_service);
  offer_neighbours(
      by_ending_, by_ending_.lower_bound(name.substr(0, name.rfind('.'))),
      [&](std::string_view service) { return take_service(*services_.find(service)); });
  auto next = by_class_.begin();
  for (int searched = 0; next != by_class_.end() && searched < most_classes_searched; ++searched) {
    const auto [table, service] = *next;
    if (const ServedMethod* method = table->find(name)) take_method(&service->binding(*method));
    next = by_class_.lower_bound({table + 1, nullptr});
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
