#pragma once

#include <byname/reflection/type_of.hpp>
#include <complex>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <set>
#include <unordered_map>

// Types of every kind, nested in the ways that a codec finds hard.

namespace zoo {

enum class Color : std::uint8_t { red, green, blue = 200 };
BOOST_DESCRIBE_ENUM(Color, red, green, blue)

/// It has no zero, a negative value and an alias.
enum class Level : std::int32_t { low = -5, high = 70000, top = high };
BOOST_DESCRIBE_ENUM(Level, low, high, top)

enum class Rights : std::uint64_t { read = 1, write = 2, own = std::uint64_t{1} << 63U };

struct Item {
  std::string sku;
  std::int32_t count = 1;
  std::optional<std::string> note;
};
BOOST_DESCRIBE_STRUCT(Item, (), (sku, count, note))

struct Scalars {
  bool flag = true;
  std::int8_t i8 = 0;
  std::int16_t i16 = 0;
  std::int32_t i32 = 5;
  std::int64_t i64 = 0;
  std::uint8_t u8 = 0;
  std::uint16_t u16 = 0;
  std::uint32_t u32 = 0;
  std::uint64_t u64 = 0;
  float f32 = 0;
  double f64 = 0;
  Color color = Color::green;
  Level level = Level::low;
  Rights rights = Rights::read;
};
BOOST_DESCRIBE_STRUCT(Scalars, (),
                      (flag, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, color, level, rights))

struct Derived : Item {
  byname::Bytes blob;
};
BOOST_DESCRIBE_STRUCT(Derived, (Item), (blob))

struct Tree {
  std::int32_t value = 0;
  std::vector<Tree> children;
  std::shared_ptr<Tree> link;
};
BOOST_DESCRIBE_STRUCT(Tree, (), (value, children, link))

struct Answer;
struct Question {
  std::string text;
  std::vector<Answer> answers;
};
struct Answer {
  std::map<std::string, Question> follow_ups;
};
BOOST_DESCRIBE_STRUCT(Question, (), (text, answers))
BOOST_DESCRIBE_STRUCT(Answer, (), (follow_ups))

struct Views {
  std::string_view text;
  std::span<const std::byte> blob;
  std::span<const double> reals;
  std::span<const Item> items;
};
BOOST_DESCRIBE_STRUCT(Views, (), (text, blob, reals, items))

/// Someone's existing proto3 message.
struct Pinned {
  std::int32_t id = 0;
  std::string name;
  double ratio = 0;
  Color color = Color::red;
  std::int32_t retries = 3;
  std::vector<std::string> blobs;
  std::optional<bool> last;
};

/// Its members start differently from their own types.
struct Prefilled {
  Pinned pinned = {7, "seven", 0, Color::red, 3, {"x"}, true};
  std::pair<std::vector<int>, int> pair = {{1, 2}, 3};
};
BOOST_DESCRIBE_STRUCT(Prefilled, (), (pinned, pair))

/// Names that protoc takes for the same, or that stubs cannot have.
enum class Power { mW, MW, value, final, option };
BOOST_DESCRIBE_ENUM(Power, mW, MW, value, final, option)

struct Lookalikes {
  std::int32_t m = 0;
  std::int32_t M = 0;
  std::string user_id;
  std::string userid;
  Power descriptor = Power::mW;
  std::map<char, char> letters;
  bool LettersEntry = false;
};
BOOST_DESCRIBE_STRUCT(Lookalikes, (), (m, M, user_id, userid, descriptor, letters, LettersEntry))

/// Travels as its content.
template <class Wire>
struct Strong {
  Wire content{};
  bool operator<(const Strong& other) const { return content < other.content; }
};

}  // namespace zoo

template <>
struct byname::Describe<zoo::Rights> {
  static void describe(Enum<zoo::Rights>& rights) {
    rights.flags();
    rights.value("read", zoo::Rights::read);
    rights.value("write", zoo::Rights::write);
    rights.value("own", zoo::Rights::own);
  }
};

template <>
struct byname::Describe<zoo::Pinned> {
  static void describe(Struct<zoo::Pinned>& pinned) {
    pinned.name("legacy.v1.Record");
    pinned.field("id", &zoo::Pinned::id).number(1);
    pinned.field("name", &zoo::Pinned::name).number(2);
    pinned.field("ratio", &zoo::Pinned::ratio).number(3);
    pinned.field("color", &zoo::Pinned::color).number(4);
    pinned.field("retries", &zoo::Pinned::retries).number(5);
    pinned.field("blobs", &zoo::Pinned::blobs).number(16).bytes();
    pinned.field("last", &zoo::Pinned::last).number(536'870'911);
  }
};

template <class Wire>
struct byname::Convert<zoo::Strong<Wire>> {
  static Wire to_wire(const zoo::Strong<Wire>& value) { return value.content; }
  static zoo::Strong<Wire> from_wire(Wire wire) { return {std::move(wire)}; }
};

namespace zoo {

template <class... T>
std::vector<byname::Type> types_of() {
  return {byname::type_of<T>()...};
}

inline std::vector<byname::Type> all_types() {
  using std::map, std::optional, std::string, std::vector;
  namespace chrono = std::chrono;
  using Choice = std::variant<std::monostate, int, string, Item, vector<int>, optional<int>>;
  return types_of<void, bool, std::int8_t, std::int64_t, std::uint64_t, float, double, string,
                  byname::Bytes, Color, Level, Rights, Item, Scalars, Derived, Tree, Question,
                  Views, Pinned, Prefilled, Lookalikes, char, vector<int>, vector<bool>,
                  vector<float>, vector<Level>, vector<Item>, vector<vector<int>>,
                  vector<optional<int>>, std::array<std::int16_t, 3>, vector<std::array<string, 2>>,
                  std::deque<double>, std::set<string>, map<string, vector<string>>,
                  map<bool, Level>, std::unordered_map<std::int64_t, Item>,
                  map<Color, map<string, vector<string>>>, map<std::pair<int, int>, optional<int>>,
                  map<vector<int>, double>, optional<vector<int>>, optional<optional<int>>,
                  std::unique_ptr<Item>, optional<std::monostate>, Choice, vector<Choice>,
                  std::variant<int, int>, std::tuple<Level, vector<int>, optional<int>, Item>,
                  std::complex<double>, chrono::system_clock::time_point, chrono::sys_seconds,
                  chrono::milliseconds, chrono::duration<double>, Strong<int>, Strong<Item>,
                  Strong<vector<int>>, Strong<optional<int>>, vector<Strong<int>>,
                  map<Strong<string>, Strong<vector<int>>>, std::list<Item>, std::forward_list<int>,
                  std::multiset<bool>, std::multimap<bool, string>, std::pmr::string>();
}

}  // namespace zoo
