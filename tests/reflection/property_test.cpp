#include <byname/reflection/names.hpp>
#include <byname/reflection/scalars.hpp>
#include <random>

#include "samples.hpp"

namespace samples {

/// The compiler's own `==` is the model for `equals` and `set`.
struct Model {
  std::vector<std::optional<std::int8_t>> list;
  std::unordered_map<std::int8_t, std::deque<bool>> map;
  std::unordered_set<std::string> set;
  bool operator==(const Model&) const = default;
};
BOOST_DESCRIBE_STRUCT(Model, (), (list, map, set))

/// Fills a value through `Value` alone, from few enough choices that equal values are common.
void randomise(Value value, std::mt19937& random) {
  const auto fresh = [&random](Type type) {
    byname::Box box(type);
    randomise(box.value(), random);
    return box;
  };
  const Type type = value.type();
  switch (value.kind()) {
    case Kind::boolean: return value.set_bool(random() % 2 == 0).check();
    case Kind::string: return value.set_string(std::string(random() % 2 * 40, 'x')).check();
    case Kind::optional:
      if (random() % 2 == 0) randomise(*value.emplace(), random);
      return;
    case Kind::list:
      while (random() % 3 == 0) value.append(fresh(type.element()).value()).check();
      return;
    case Kind::map:
      while (random() % 3 == 0) {
        value.insert(fresh(type.key()).value(), fresh(type.element()).value()).check();
      }
      return;
    case Kind::structure:
      for (std::size_t i = 0; i < *value.size(); ++i) randomise(*value.field(i), random);
      return;
    default: return value.set_uint(random() % 2).check();
  }
}

TEST(Property, EqualsAndSetAgreeWithTheCompilers) {
  std::mt19937 random(1);
  int equal_pairs = 0;
  for (int round = 0; round < 2000; ++round) {
    Model a;
    Model b;
    randomise(Value::of(a), random);
    randomise(Value::of(b), random);
    equal_pairs += a == b ? 1 : 0;
    ASSERT_EQ(*Value::of(a).equals(Value::of(b)), a == b) << round;
    ASSERT_EQ(compare_values(type_of<Model>(), &a, &b) < 0,
              compare_values(type_of<Model>(), &b, &a) > 0);
    Value::of(a).set(Value::of(b)).check();
    ASSERT_TRUE(a == b) << round;
  }
  EXPECT_GT(equal_pairs, 50);
}

TEST(Property, TimesSurviveBeingSplitIntoSecondsAndNanos) {
  using Frames = std::chrono::duration<std::int64_t, std::ratio<1, 60>>;
  std::mt19937_64 random(2);
  for (const Type type : {type_of<Frames>(), type_of<std::chrono::sys_time<Frames>>(),
                          type_of<std::chrono::system_clock::time_point>()}) {
    for (int round = 0; round < 2000; ++round) {
      const std::int64_t ticks = static_cast<std::int64_t>(random()) >> (24 + random() % 39);
      std::int64_t back = 0;
      ASSERT_TRUE(store_time(type, &back, load_time(type, &ticks).value())) << ticks;
      ASSERT_EQ(back, ticks);
    }
  }
}

TEST(Property, QuotingKeepsEveryLetterAndNoStrayByte) {
  constexpr std::string_view alphabet = "Z\n\"\x80\xc0\xe2\xf0\xff";
  std::mt19937 random(3);
  for (int round = 0; round < 2000; ++round) {
    std::string text(random() % 4, ' ');
    for (char& c : text) c = alphabet[random() % alphabet.size()];
    if (text == "\xe2\x80\x80") continue;
    const std::string safe = byname::quoted(text);
    ASSERT_EQ(std::ranges::count(safe, 'Z'), std::ranges::count(text, 'Z')) << safe;
    ASSERT_TRUE(std::ranges::all_of(safe, [](char c) { return c >= ' ' && c <= '~'; })) << safe;
  }
}

}  // namespace samples
