#include "samples.hpp"

namespace samples {

TEST(Value, IsSettableOnlyFromAnLvalueThatIsNotConst) {
  Item item;
  EXPECT_TRUE(Value::of(item).field("sku")->can_set());
  EXPECT_FALSE(Value::of(std::as_const(item)).field("sku")->can_set());
  EXPECT_FALSE(Value::of(Item()).can_set());
}

TEST(Value, ConstnessFollowsCxxThroughPointersAndViews) {
  const auto pointer = std::make_shared<int>(1);
  EXPECT_TRUE(Value::of(pointer).elem()->can_set());
  EXPECT_NE(Value::of(pointer).elem()->flags() & Value::indirect, 0U);
  std::shared_ptr<const int> to_const = pointer;
  EXPECT_FALSE(Value::of(to_const).elem()->can_set());
  const std::optional<int> optional = 1;
  EXPECT_FALSE(Value::of(optional).elem()->can_set());

  std::array<int, 2> numbers{};
  EXPECT_TRUE(Value::of(std::span<int>(numbers)).index(0)->can_set());
  EXPECT_FALSE(Value::of(std::span<const int>(numbers)).index(0)->can_set());
  std::set<int> set{1};
  EXPECT_FALSE(Value::of(set).index(0)->can_set());
  std::pair<const int, int> entry{1, 2};
  EXPECT_FALSE(Value::of(entry).field(0)->can_set());
  EXPECT_TRUE(Value::of(entry).field(1)->can_set());
}

TEST(Value, ReadsAndWritesScalars) {
  std::tuple<bool, std::int8_t, std::uint64_t, float, std::string, Colour, byname::Bytes> all;
  const Value value = Value::of(all);
  value.field(0)->set_bool(true).check();
  value.field(1)->set_int(-128).check();
  value.field(2)->set_uint(UINT64_MAX).check();
  value.field(3)->set_float(1.5).check();
  value.field(4)->set_string("text").check();
  value.field(5)->set_int(2).check();
  value.field(6)->set_string("\xff").check();
  EXPECT_EQ(all, std::tuple(true, -128, UINT64_MAX, 1.5F, "text", Colour::blue,
                            byname::Bytes{std::byte{255}}));
  EXPECT_TRUE(*value.field(0)->get_bool());
  EXPECT_EQ(*value.field(1)->get_int(), -128);
  EXPECT_EQ(*value.field(2)->get_uint(), UINT64_MAX);
  EXPECT_EQ(*value.field(3)->get_float(), 1.5);
  EXPECT_EQ(*value.field(4)->get_string(), "text");
  EXPECT_EQ(*value.field(5)->get_if<Colour>(), Colour::blue);
  EXPECT_EQ(value.field(5)->get_if<int>(), nullptr);
}

TEST(Value, WrongKindSaysWhatWasAskedOfWhichType) {
  Item item;
  const Value value = Value::of(item);
  const std::map<std::string, std::string> answers{
      {"get_bool", text_of(value.get_bool())},
      {"get_int", text_of(value.get_int())},
      {"get_uint", text_of(value.get_uint())},
      {"get_float", text_of(value.get_float())},
      {"get_string", text_of(value.get_string())},
      {"set_bool", text_of(value.set_bool(true))},
      {"set_int", text_of(value.set_int(1))},
      {"set_uint", text_of(value.set_uint(1))},
      {"set_float", text_of(value.set_float(1))},
      {"set_string", text_of(value.set_string(""))},
      {"elem", text_of(value.elem())},
      {"emplace", text_of(value.emplace())},
      {"index", text_of(value.index(0))},
      {"append", text_of(value.append(value))},
      {"find", text_of(value.find(value))},
      {"insert", text_of(value.insert(value, value))},
      {"for_each", text_of(value.for_each([](Value, Value) {}))}};
  for (const auto& [asked, answer] : answers) {
    EXPECT_EQ(answer, "INVALID_ARGUMENT: " + asked + " asked of samples::Item");
  }
  EXPECT_EQ(text_of(Value::of(1).field(0)), "INVALID_ARGUMENT: field asked of int32");
  EXPECT_EQ(text_of(Value::of(1).field("x")), "INVALID_ARGUMENT: field asked of int32");
  EXPECT_EQ(text_of(Value::of(1).size()), "INVALID_ARGUMENT: size asked of int32");
}

TEST(Value, EmptyValueRefusesEveryUse) {
  const Value empty;
  EXPECT_FALSE(empty.is_nil());
  EXPECT_EQ(text_of(empty.get_int()), "INVALID_ARGUMENT: get_int asked of an empty Value");
  EXPECT_EQ(text_of(empty.elem()), "INVALID_ARGUMENT: elem asked of an empty Value");
  EXPECT_EQ(text_of(empty.field("x")), "INVALID_ARGUMENT: field asked of an empty Value");
  EXPECT_EQ(text_of(empty.set(empty)), "INVALID_ARGUMENT: set asked of an empty Value");
  EXPECT_EQ(text_of(empty.equals(empty)), "INVALID_ARGUMENT: equals asked of an empty Value");
}

TEST(Value, MissingPartsAreErrorsThatSayWhatIsThere) {
  Item item;
  const Value value = Value::of(item);
  EXPECT_EQ(text_of(value.field(3)), "OUT_OF_RANGE: field 3 asked of samples::Item, which has 3");
  EXPECT_EQ(text_of(value.field("cuont")),
            "NOT_FOUND: field \"cuont\" asked of samples::Item, which has none by that name; did "
            "you mean \"count\"?");
  EXPECT_EQ(text_of(value.field("note")->elem()),
            "FAILED_PRECONDITION: elem asked of an empty optional<string>");
  EXPECT_EQ(text_of(Value::of(std::vector{1, 2}).index(2)),
            "OUT_OF_RANGE: index 2 asked of a list<int32> of size 2");
  EXPECT_EQ(text_of(Value::of(std::map<int, int>()).find(Value::of(1))),
            "NOT_FOUND: no such key in this map<int32, int32>");
}

TEST(Value, SettingWhatMayNotChangeIsAnError) {
  Badge badge;
  EXPECT_EQ(text_of(Value::of(badge).field("id")->set_int(2)),
            "FAILED_PRECONDITION: set_int asked of a read-only int32");
  EXPECT_EQ(text_of(Value::of(std::as_const(badge)).field("label")->set_string("x")),
            "FAILED_PRECONDITION: set_string asked of an unsettable string");
  EXPECT_EQ(badge.label, "");
  std::array<int, 1> fixed{};
  EXPECT_EQ(text_of(Value::of(fixed).append(Value::of(1))),
            "INVALID_ARGUMENT: append asked of list<int32, 1>");
}

TEST(Value, NumbersThatDoNotFitAreRefused) {
  std::tuple<std::uint8_t, float, Sign, Mode> all{1, 1, Sign::plus, Mode::read};
  const auto before = all;
  const Value value = Value::of(all);
  EXPECT_EQ(text_of(value.field(0)->set_int(256)), "OUT_OF_RANGE: set_int(256) asked of uint8");
  EXPECT_EQ(value.field(0)->set_int(-1).code(), Code::out_of_range);
  EXPECT_EQ(text_of(value.field(1)->set_float(1e300)),
            "OUT_OF_RANGE: set_float(1e+300) asked of float");
  EXPECT_EQ(value.field(2)->set_int(0).code(), Code::out_of_range);
  EXPECT_EQ(value.field(2)->set_uint(UINT64_MAX).code(), Code::out_of_range);
  EXPECT_EQ(value.field(3)->set_int(4).code(), Code::out_of_range);
  EXPECT_EQ(all, before);
  EXPECT_TRUE(value.field(3)->set_int(15).ok());
  EXPECT_EQ(Value::of(-1).get_uint().status().code(), Code::out_of_range);
  EXPECT_EQ(Value::of(UINT64_MAX).get_int().status().code(), Code::out_of_range);
}

TEST(Value, AnotherTypeIsRefusedAlsoWhenItsNameIsTheSame) {
  std::string text;
  EXPECT_EQ(text_of(Value::of(text).set(Value::of(1))),
            "INVALID_ARGUMENT: set asked of string: expected string, got int32");
  EXPECT_EQ(text_of(Value::of(text).set(Value::of(std::string_view()))),
            "INVALID_ARGUMENT: set asked of string: expected string, got another C++ type of that "
            "name");
}

TEST(Value, FillsContainersAndOptionals) {
  std::map<std::string, std::vector<Item>> shelves;
  const Value value = Value::of(shelves);
  const std::string key = "top";
  value.insert(Value::of(key), Value::of(std::vector<Item>())).check();
  const Value shelf = *value.find(Value::of(key));
  shelf.append(Value::of(Item{"A1", 3, {}})).check();
  shelf.index(0)->field("note")->emplace()->set_string("new").check();
  shelf.append(*shelf.index(0)).check();
  EXPECT_THAT(shelves["top"], ElementsAre(Item{"A1", 3, "new"}, Item{"A1", 3, "new"}));
  EXPECT_EQ(*shelf.size(), 2U);
}

TEST(Value, IndexesAVectorOfBoolReadOnly) {
  std::vector<bool> bits{false, true};
  EXPECT_FALSE(*Value::of(bits).index(0)->get_bool());
  EXPECT_TRUE(*Value::of(bits).index(1)->get_bool());
  EXPECT_FALSE(Value::of(bits).index(1)->can_set());
}

TEST(Value, SetCopiesDeeplyEvenFromItsOwnPart) {
  Tree tree;
  tree.next = std::make_unique<Tree>();
  tree.next->value = 5;
  tree.next->children.resize(2);
  Value::of(tree).set(Value::of(*tree.next)).check();
  EXPECT_EQ(tree.value, 5);
  EXPECT_EQ(tree.children.size(), 2U);
  EXPECT_EQ(tree.next, nullptr);
}

TEST(Value, SetKeepsMembersThatNoDescriptionLists) {
  Account account{"old", "", 1, 42};
  Value::of(account).set(Value::of(Account{"new", "", 2, 0})).check();
  EXPECT_EQ(account.login, "new");
  EXPECT_EQ(account.undescribed, 42);
}

TEST(Value, CopyingWhatCannotBeMadeOrSeenIsAnError) {
  std::vector<NeedsArgument> list;
  EXPECT_EQ(text_of(Value::of(list).append(Value::of(NeedsArgument(1)))),
            "INVALID_ARGUMENT: append asked of list<samples::NeedsArgument>: "
            "samples::NeedsArgument has no default constructor");
  Opaque opaque;
  EXPECT_EQ(text_of(Value::of(opaque).set(Value::of(Opaque{1}))),
            "INVALID_ARGUMENT: set asked of samples::Opaque: samples::Opaque describes no members");
  EXPECT_EQ(text_of(Value::of(opaque).equals(Value::of(opaque))),
            "INVALID_ARGUMENT: equals asked of samples::Opaque");
}

TEST(Value, EqualityIsByContent) {
  const auto equal = [](const auto& a, const auto& b) {
    return *Value::of(a).equals(Value::of(b));
  };
  EXPECT_TRUE(equal(std::make_shared<int>(1), std::make_shared<int>(1)));
  EXPECT_FALSE(equal(std::make_shared<int>(0), std::shared_ptr<int>()));
  EXPECT_TRUE(equal(std::unordered_set{1, 2, 14}, std::unordered_set{14, 2, 1}));
  EXPECT_FALSE(equal(std::deque{1, 2}, std::deque{2, 1}));
  EXPECT_FALSE(equal(Even(2), Even(4)));
  EXPECT_TRUE(equal(0.0, -0.0));
  const std::unordered_map<double, int> by_nan{{std::nan(""), 1}};
  EXPECT_TRUE(equal(by_nan, by_nan));
}

}  // namespace samples
