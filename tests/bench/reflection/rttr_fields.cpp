// RTTR's side, with its quickest policies: no string is copied.

#include <algorithm>
#include <boost/mp11/algorithm.hpp>
#include <rttr/registration>

#include "field_work.hpp"

namespace {

void rttr_index(benchmark::State& state) {
  Order order;
  const rttr::instance object(order);
  const auto range = rttr::type::get<Order>().get_properties();
  const std::vector<rttr::property> fields(range.begin(), range.end());
  read_fields(state,
              [&](std::size_t i) { return fields[i].get_value(object).get_value<std::int64_t>(); });
}

void rttr_name(benchmark::State& state) {
  Order order;
  const rttr::instance object(order);
  const rttr::type type = rttr::type::get<Order>();
  read_fields(state, [&](std::size_t i) {
    const rttr::string_view name(order_fields[i].data(), order_fields[i].size());
    return type.get_property(name).get_value(object).get_value<std::int64_t>();
  });
}

void rttr_trim(benchmark::State& state) {
  using Pointer = std::shared_ptr<std::string>;
  trim_wide(state, [](Wide& wide) {
    const rttr::instance object(wide);
    for (const rttr::property& field : object.get_type().get_properties()) {
      const rttr::variant value = field.get_value(object);
      std::string* text = nullptr;
      if (value.is_type<std::string*>()) {
        text = value.get_value<std::string*>();
      } else if (value.is_type<Pointer*>()) {
        text = value.get_value<Pointer*>()->get();
      }
      if (text == nullptr) continue;
      const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
      while (!text->empty() && is_space(text->back())) text->pop_back();
      if (!text->empty() && is_space(text->front())) {
        text->erase(text->begin(), std::find_if_not(text->begin(), text->end(), is_space));
      }
    }
  });
}

BENCHMARK(rttr_index);
BENCHMARK(rttr_name);
BENCHMARK(rttr_trim);

template <class M>
void register_wide(rttr::registration::class_<Wide>& type, const char* name, M Wide::* member) {
  type.property(name, member)(rttr::policy::prop::bind_as_ptr);
}

}  // namespace

RTTR_REGISTRATION {
  rttr::registration::class_<Order> order("Order");
  boost::mp11::mp_for_each<boost::describe::describe_members<Order, boost::describe::mod_public>>(
      [&](auto member) { order.property(member.name, member.pointer); });

  rttr::registration::class_<Wide> wide("Wide");
#define WIDE_REGISTER(z, n, unused)                 \
  register_wide(wide, "text_" #n, &Wide::text_##n); \
  register_wide(wide, "null_" #n, &Wide::null_##n); \
  register_wide(wide, "held_" #n, &Wide::held_##n);
  WIDE_REPEAT(WIDE_REGISTER)
}
