#include "trim_strings.hpp"

#include "allocation_count.hpp"
#include "samples.hpp"
#include "wide_description.hpp"

namespace samples {

TEST(TrimStrings, TrimsAll120FieldsPastTheNullOnesWithoutAllocating) {
  Wide wide;
  wide.add_tabs();
  const Value value = Value::of(wide);
  ASSERT_EQ(*value.size(), 120U);
  ASSERT_FALSE(wide.is_trimmed());
  EXPECT_EQ(allocations_of([&] { examples::trim_strings(value); }), 0U);
  EXPECT_TRUE(wide.is_trimmed());
}

TEST(TrimStrings, WalksEveryContainerAndSkipsWhatMayNotChange) {
  using Choice = std::variant<int, std::string>;
  using All = std::tuple<std::vector<Item>, std::map<std::string, std::string>, Choice,
                         std::set<std::string>, std::vector<std::uint8_t>>;
  const std::string long_text(100, 'x');
  All all{{{" a ", 1, "\r\n"}}, {{" k ", "  " + long_text}}, " c d\t", {" s "}, {' '}};
  const Value value = Value::of(all);
  EXPECT_EQ(allocations_of([&] { examples::trim_strings(value); }), 0U);
  EXPECT_EQ(all, (All{{{"a", 1, ""}}, {{" k ", long_text}}, "c d", {" s "}, {' '}}));

  const Item constant{" a ", 1, {}};
  examples::trim_strings(Value::of(constant));
  EXPECT_EQ(constant.sku, " a ");
}

TEST(Value, FindsEachOf120FieldsByName) {
  const Type type = type_of<Wide>();
  for (const byname::Field& field : type.fields()) EXPECT_EQ(type.find_field(field.name), &field);
}

TEST(Value, SetsAndComparesPlainValuesWithoutAllocating) {
  std::vector<Item> items{{"A1", 1, "note"}};
  const std::vector<Item> same = items;
  const Value value = Value::of(items);
  const Value count = *value.index(0)->field("count");
  bool equal = false;
  EXPECT_EQ(allocations_of([&] {
              equal = *value.equals(Value::of(same));
              count.set(Value::of(std::int64_t{2})).check();
            }),
            0U);
  EXPECT_TRUE(equal);
  EXPECT_EQ(items[0].count, 2);
}

}  // namespace samples
