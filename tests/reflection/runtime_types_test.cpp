#include "samples.hpp"

namespace samples {

using byname::Box;
using byname::list_of;
using byname::make;
using byname::map_of;
using byname::struct_of;

TEST(RuntimeTypes, AskingTwiceGivesTheSameType) {
  const Type number = type_of<int>();
  EXPECT_EQ(*list_of(number), *list_of(number));
  EXPECT_EQ(*map_of(number, number), *map_of(number, number));
  EXPECT_EQ(*struct_of("P", {{"x", number}}), *struct_of("P", {{"x", number}}));
  EXPECT_NE(*struct_of("P", {{"x", number}}), *struct_of("P", {{"x", number, {{"db", "x"}}}}));
  EXPECT_EQ(map_of(number, *list_of(number))->name(), "map<int32, list<int32>>");
}

TEST(RuntimeTypes, StructIsLaidOutAsTheCompilerWould) {
  struct Compiled {
    bool a;
    std::string b;
    std::int16_t c;
  };
  const Type type = *struct_of(
      "S", {{"a", type_of<bool>()}, {"b", type_of<std::string>()}, {"c", type_of<std::int16_t>()}});
  EXPECT_EQ(type.size(), sizeof(Compiled));
  EXPECT_EQ(type.alignment(), alignof(Compiled));
  EXPECT_EQ(type.find_field("c")->offset, offsetof(Compiled, c));
  EXPECT_EQ(text_of(check_wire_type(type)), "OK: ");
}

TEST(RuntimeTypes, ValuesNestCopyAndCompare) {
  const Type row = *struct_of("Row", {{"item", type_of<Item>(), {{"db", "json"}}}});
  const Type rows = *list_of(row);
  const Box key = *make(row);
  const Box list = *make(rows);
  const Box map = *make(*map_of(row, rows));
  EXPECT_EQ(row.fields()[0].tag("db"), "json");
  EXPECT_EQ(*key.value().field("item")->field("count")->get_int(), 7);

  list.value().append(key.value()).check();
  map.value().insert(key.value(), list.value()).check();
  const Box copy = *make(map.value().type());
  copy.value().set(map.value()).check();
  EXPECT_TRUE(*copy.value().equals(map.value()));
  copy.value().find(key.value())->index(0)->field(0)->field("sku")->set_string("B2").check();
  EXPECT_FALSE(*copy.value().equals(map.value()));
}

TEST(RuntimeTypes, BadRequestsSayWhatWasAsked) {
  const Type number = type_of<int>();
  EXPECT_EQ(text_of(make(Type())), "INVALID_ARGUMENT: make asked of no type");
  EXPECT_EQ(text_of(make(type_of<NeedsArgument>())),
            "INVALID_ARGUMENT: make asked of samples::NeedsArgument, which has no default "
            "constructor");
  EXPECT_EQ(text_of(list_of(Type())),
            "INVALID_ARGUMENT: list_of asked of no type, whose values cannot be made and moved");
  EXPECT_EQ(text_of(map_of(type_of<Opaque>(), number)),
            "INVALID_ARGUMENT: map_of asked for keys of samples::Opaque, which is not comparable");
  EXPECT_EQ(text_of(struct_of("S", {{"x", number}, {"x", number}})),
            "INVALID_ARGUMENT: struct_of asked for a field named \"x\", which is repeated or no "
            "identifier");
  EXPECT_EQ(text_of(struct_of("", {})), "INVALID_ARGUMENT: struct_of asked for a nameless struct");
}

TEST(RuntimeTypes, BinaryFormChangesStringsButNotKeysOrStructs) {
  using Mixed = std::map<std::string, std::pair<std::optional<std::string>, Item>>;
  EXPECT_EQ(as_binary(type_of<Mixed>()).name(),
            "map<string, tuple<optional<bytes>, samples::Item>>");
  EXPECT_EQ(as_binary(type_of<std::vector<int>>()), type_of<std::vector<int>>());
}

}  // namespace samples
