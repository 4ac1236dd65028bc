#pragma once

#include <gmock/gmock.h>

#include <byname/reflection.hpp>
#include <byname/reflection/signature.hpp>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace samples {

BOOST_DEFINE_ENUM_CLASS(Colour, red, green, blue)

enum class Sign : std::int8_t { minus = -1, plus = 1 };
BOOST_DESCRIBE_ENUM(Sign, minus, plus)

enum class Mode : std::uint8_t { read = 1, write = 2, both_high = 12 };

struct Item {
  std::string sku;
  std::int64_t count = 7;
  std::optional<std::string> note;
  bool operator==(const Item&) const = default;
};
BOOST_DESCRIBE_STRUCT(Item, (), (sku, count, note))

struct Tree {
  int value = 0;
  std::vector<Tree> children;
  std::unique_ptr<Tree> next;
};
BOOST_DESCRIBE_STRUCT(Tree, (), (value, children, next))

struct Badge {
  const int id = 1;
  std::string label;
};
BOOST_DESCRIBE_STRUCT(Badge, (), (id, label))

struct Account {
  std::string login;
  std::string key;
  int age = 0;
  int undescribed = 0;
};

/// A strong typedef with no default constructor.
struct Even {
  explicit Even(int from) : number(from) {}
  int number;
};

struct NeedsArgument {
  explicit NeedsArgument(int from) : number(from) {}
  int number;
};
BOOST_DESCRIBE_STRUCT(NeedsArgument, (), (number))

struct Opaque {
  int secret = 0;
};
BOOST_DESCRIBE_STRUCT(Opaque, (), ())

/// "CODE: message", so that one comparison checks both.
inline std::string text_of(const byname::Status& status) {
  return std::string(code_name(status.code())) + ": " + std::string(status.message());
}
template <class T>
std::string text_of(const byname::Result<T>& result) {
  return text_of(result.status());
}

inline std::vector<std::string> field_names(byname::Type type) {
  std::vector<std::string> names;
  for (const byname::Field& field : type.fields()) names.push_back(field.name);
  return names;
}

using byname::Code;
using byname::Kind;
using byname::Type;
using byname::type_of;
using byname::Value;
using testing::ElementsAre;

}  // namespace samples

template <>
struct byname::Describe<samples::Mode> {
  static void describe(Enum<samples::Mode>& type) {
    type.flags();
    type.value("read", samples::Mode::read, "May read.");
    type.value("write", samples::Mode::write);
    type.value("both_high", samples::Mode::both_high);
  }
};

template <>
struct byname::Describe<samples::Account> {
  static void describe(Struct<samples::Account>& type) {
    type.name("auth.v1.Account");
    type.doc("Someone who signs in.");
    type.field("login", &samples::Account::login).was("name").tag("db", "user_name");
    type.field("key", &samples::Account::key).bytes().doc("Secret.");
    type.field("age", &samples::Account::age).number(3);
  }
};

template <>
struct byname::Convert<samples::Even> {
  static int to_wire(const samples::Even& even) { return even.number; }
  static samples::Even from_wire(int number) {
    if (number % 2 != 0) throw std::invalid_argument("odd");
    return samples::Even(number);
  }
};
