#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// The plain structs that byname and its peers both carry, and a sample of each.

namespace work {

struct Add {
  std::int64_t a = 0;
  std::int64_t b = 0;
  bool operator==(const Add&) const = default;
};
BOOST_DESCRIBE_STRUCT(Add, (), (a, b))

struct Scalars {
  std::int64_t id = 0;
  std::int64_t offset = 0;
  std::int32_t count = 0;
  std::uint32_t mask = 0;
  double ratio = 0;
  float weight = 0;
  bool enabled = false;
  std::uint64_t stamp = 0;
  bool operator==(const Scalars&) const = default;
};
BOOST_DESCRIBE_STRUCT(Scalars, (), (id, offset, count, mask, ratio, weight, enabled, stamp))

struct Text {
  std::string text;
  bool operator==(const Text&) const = default;
};
BOOST_DESCRIBE_STRUCT(Text, (), (text))

enum class State { placed, paid, shipped };
BOOST_DESCRIBE_ENUM(State, placed, paid, shipped)

struct Address {
  std::string street;
  std::string city;
  std::string postcode;
  std::string country;
  bool operator==(const Address&) const = default;
};
BOOST_DESCRIBE_STRUCT(Address, (), (street, city, postcode, country))

struct Customer {
  std::int64_t id = 0;
  std::string name;
  std::string email;
  bool member = false;
  bool operator==(const Customer&) const = default;
};
BOOST_DESCRIBE_STRUCT(Customer, (), (id, name, email, member))

struct Item {
  std::string sku;
  std::int32_t count = 0;
  double price = 0;
  bool gift = false;
  bool operator==(const Item&) const = default;
};
BOOST_DESCRIBE_STRUCT(Item, (), (sku, count, price, gift))

struct Order {
  std::int64_t id = 0;
  State state = State::placed;
  std::int64_t placed_at = 0;
  Customer customer;
  Address shipping;
  std::vector<Item> items;
  std::vector<std::string> tags;
  std::optional<std::string> note;
  double total = 0;
  bool operator==(const Order&) const = default;
};
BOOST_DESCRIBE_STRUCT(Order, (),
                      (id, state, placed_at, customer, shipping, items, tags, note, total))

struct Items {
  std::vector<Item> items;
  bool operator==(const Items&) const = default;
};
BOOST_DESCRIBE_STRUCT(Items, (), (items))

struct Counts {
  std::map<std::string, std::int64_t> counts;
  bool operator==(const Counts&) const = default;
};
BOOST_DESCRIBE_STRUCT(Counts, (), (counts))

struct Doubles {
  std::vector<double> values;
  bool operator==(const Doubles&) const = default;
};
BOOST_DESCRIBE_STRUCT(Doubles, (), (values))

struct Blob {
  std::vector<std::uint8_t> data;
  bool operator==(const Blob&) const = default;
};
BOOST_DESCRIBE_STRUCT(Blob, (), (data))

inline Scalars sample_scalars() {
  return {48'213'977, -42, 17, 0xff00, 0.618, 72.5F, true, 1'700'000'000'123};
}

/// 1 KiB, mostly ASCII.
inline Text sample_text() {
  std::string text;
  while (text.size() < 960) text += "The café on the corner opens at nine and shuts at five. ";
  text.resize(1024, '.');
  return {text};
}

inline Item sample_item(int n) {
  return {"SKU-" + std::to_string(100'000 + n * 37), 1 + n % 300, 0.99 + n * 0.25, n % 3 == 0};
}

/// 30 values in all.
inline Order sample_order() {
  return {9'000'123'456,
          State::paid,
          1'700'000'000,
          {771'204, "Sample Customer", "customer@example.com", true},
          {"221 Long Example Street", "Springfield", "SP1 2AB", "GB"},
          {sample_item(1), sample_item(2), sample_item(3)},
          {"priority", "fragile", "repeat", "web", "spring"},
          "Leave it with the neighbour.",
          104.97};
}

inline Items sample_items() {
  Items sample;
  for (int n = 0; n < 1000; ++n) sample.items.push_back(sample_item(n));
  return sample;
}

inline Counts sample_counts() {
  Counts sample;
  for (std::int64_t n = 0; n < 10'000; ++n) {
    sample.counts["key-" + std::to_string(n * 7919)] = n * n;
  }
  return sample;
}

inline Doubles sample_doubles() {
  Doubles sample;
  for (int n = 0; n < 100'000; ++n) sample.values.push_back(n / 7.0 - 5000);
  return sample;
}

inline Blob sample_blob(std::size_t size) {
  Blob sample;
  for (std::size_t n = 0; n < size; ++n) {
    sample.data.push_back(static_cast<std::uint8_t>(n * 2654435761U >> 13U));
  }
  return sample;
}

}  // namespace work
