// A service in a plug-in. Change it, or define WITH_DISCOUNT, rebuild it and have the host reload
// it.

#include "shop.hpp"

namespace shop {

struct Quote {
  Item item;
#ifdef WITH_DISCOUNT
  std::string discount = "a tenth off";
#endif
  std::int64_t cents = 0;
};
#ifdef WITH_DISCOUNT
BOOST_DESCRIBE_STRUCT(Quote, (), (item, discount, cents))
constexpr std::int64_t percent = 90;
#else
BOOST_DESCRIBE_STRUCT(Quote, (), (item, cents))
constexpr std::int64_t percent = 100;
#endif

class Pricing {
 public:
  /// `Item` is the same type here as in the program, so it can be passed between them.
  explicit Pricing(const byname::Registry& registry)
      : find_(registry.resolve("shop.Catalog.find")) {}

  Quote quote(const std::string& sku, std::int16_t count) const {
    Quote quote;
    quote.item = find_(sku);
    quote.cents = quote.item.cents * count * percent / 100;
    return quote;
  }

 private:
  byname::TypedHandle<Item(const std::string&)> find_;
};

}  // namespace shop

void start_plugin(byname::Registry& registry, bool replacing) {
  using byname::arg;
  const auto pricing = std::make_shared<shop::Pricing>(registry);
  const auto methods =
      byname::Class<shop::Pricing>().def("quote", &shop::Pricing::quote, arg("sku"), arg("count"));
  if (replacing) {
    registry.replace("shop.Pricing", pricing, methods);
  } else {
    registry.expose("shop.Pricing", pricing, methods);
  }
}
