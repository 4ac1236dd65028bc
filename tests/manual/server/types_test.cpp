// The examples of docs/types.md, arrays.md, json.md and reflection.md.

#include <absl/container/flat_hash_map.h>

#include <byname/array.hpp>
#include <byname/eigen.hpp>
#include <byname/nlohmann.hpp>

#include "answers.hpp"

struct Account {
  std::string login;
  std::string key;
  int age = 0;
};

enum class Mode { read = 1, write = 2 };

class UserId {
 public:
  explicit UserId(std::int64_t number) : number_(number) {}
  std::int64_t number() const { return number_; }

 private:
  std::int64_t number_;
};

struct Shape {
  virtual ~Shape() = default;
  std::string label;
};
struct Circle : Shape {
  int radius = 0;
};
struct Square : Shape {
  int side = 0;
};

struct User {
  void lock() { login.clear(); }
  std::string login;
};

#include <manual/arrays/array.inc>
#include <manual/arrays/eigen.inc>
#include <manual/json/query.inc>
#include <manual/reflection/tags.inc>
#include <manual/types/container.inc>
#include <manual/types/convert.inc>
#include <manual/types/describe.inc>
#include <manual/types/free_form.inc>
#include <manual/types/item.inc>
#include <manual/types/subtypes.inc>

namespace types {

template <class Function, class... Extras>
std::string result_of(Function function, std::string arguments, const Extras&... extras) {
  byname::Registry registry;
  registry.expose("t.S", byname::Functions().def("f", function, extras...));
  return answer(registry, "t.S.f", std::move(arguments));
}

/// What a method gives back that is sent this JSON as a `T`.
template <class T>
std::string echo(const std::string& json) {
  return result_of([](const T& value) { return value; }, "[" + json + "]");
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

TEST(TypesPage, AStructIsAnObject) {
  const std::string json =
#include <manual/types/item_json.inc>
      ;
  EXPECT_EQ(echo<Item>(json), json);
}

TEST(TypesPage, ARefusalGivesThePath) {
  const std::string refusal =
#include <manual/types/refusal.inc>
      ;
  EXPECT_EQ(result_of([](const std::vector<Item>&) {}, R"({"items":[{},{"count":1.5}]})",
                      byname::arg("items")),
            "INVALID_ARGUMENT: " + refusal);
}

TEST(TypesPage, ADescriptionSaysMoreThanNames) {
  EXPECT_EQ(echo<Account>(R"({"name":"ann","key":"/w=="})"),
            R"({"login":"ann","key":"/w==","age":0})");
  EXPECT_EQ(byname::type_of<Account>().data().wire_name, "auth.v1.Account");
  EXPECT_EQ(byname::type_of<Account>().find_field("age")->number, 3U);
  EXPECT_EQ(echo<Mode>("3"), R"(["read","write"])");
}

TEST(TypesPage, AConvertedTypeIsItsWireType) {
  EXPECT_EQ(echo<UserId>("7"), "7");
  EXPECT_THAT(echo<UserId>("-7"), testing::MatchesRegex("INVALID_ARGUMENT.*never negative"));
}

TEST(TypesPage, AMarkedContainerIsAMap) {
  EXPECT_EQ((echo<absl::flat_hash_map<std::string, int>>(R"({"a":1})")), R"({"a":1})");
}

TEST(TypesPage, APointerTravelsAsWhatItIs) {
  const std::string json =
#include <manual/types/circle.inc>
      ;
  EXPECT_EQ(echo<std::shared_ptr<Shape>>(json), json);
}

TEST(TypesPage, FreeFormJsonIsItself) {
  EXPECT_EQ(result_of(&settings, R"([{"size":2.0}])"), R"({"colour":"red","size":2.0})");
}

TEST(ArraysPage, AnArrayIsNestedLists) {
  const std::string json =
#include <manual/arrays/grid.inc>
      ;
  EXPECT_EQ(grid(1, 0), 4);
  EXPECT_EQ(result_of([] { return grid; }, "[]"), json);
  EXPECT_EQ(result_of(&brighten, "[[[0.25],[0.75]]]"), "[[0.5],[1.5]]");
}

TEST(ArraysPage, AnExpressionIsEvaluated) {
  EXPECT_EQ(result_of(&rotate, "[[[0,-1,0],[1,0,0],[0,0,1]], [[1.5],[2.5],[3.5]]]"),
            "[[-2.5],[1.5],[3.5]]");
}

TEST(JsonPage, BothSpellingsOfARequestMeanTheSame) {
  const auto queries = lines_of(
#include <manual/json/queries.inc>
  );
  for (const std::string& query : queries) EXPECT_EQ(echo<Query>(query), queries.at(0));
}

TEST(JsonPage, ABareVariantGetsItsName) {
  using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;
  const auto rows = lines_of(
#include <manual/json/variants.inc>
  );
  for (const std::string& row : rows) EXPECT_EQ(echo<std::vector<Cell>>(row), rows.at(0));
}

TEST(JsonPage, NestedOptionalsStayApart) {
  const auto values = lines_of(
#include <manual/json/optionals.inc>
  );
  for (const std::string& value : values) {
    EXPECT_EQ(echo<std::optional<std::optional<int>>>(value), value);
  }
}

TEST(ReflectionPage, AValueIsChangedAndItsFieldsListed) {
  const std::string fields =
#include <manual/reflection/fields.inc>
      ;
  const Printed printed;
#include <manual/reflection/walk.inc>
  EXPECT_EQ(item.count, 3);
  EXPECT_EQ(printed.text(), fields + "\n");
}

TEST(ReflectionPage, ATypeHasItsTagsAndMethods) {
  EXPECT_EQ(byname::type_of<User>().find_field("login")->tag("db"), "user_name");
  EXPECT_NE(byname::type_of<User>().find_method("lock"), nullptr);
}

TEST(ReflectionPage, ATypeIsMadeAtRunTime) {
#include <manual/reflection/run_time.inc>
  EXPECT_EQ(*box.value().field("id")->get_int(), 7);
  EXPECT_EQ(row.find_field("tags")->type.name(), "list<string>");
}

}  // namespace types
