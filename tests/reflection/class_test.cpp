#include "samples.hpp"

namespace samples {

using byname::arg;
using byname::Class;
using byname::Method;

struct Counter {
  std::int64_t total = 0;
  const int limit = 10;

  std::int64_t add(std::int64_t step) noexcept { return total += step; }
  const std::int64_t& peek() const { return total; }
  byname::Result<int> halve(int number, int& rest) const {
    if (number < 0) return byname::Status(Code::out_of_range, "negative");
    rest = number % 2;
    return number / 2;
  }
};
BOOST_DESCRIBE_STRUCT(Counter, (), (total, add, peek))

struct Padding {
  std::int64_t padding = -1;
};
struct Stopwatch : Padding, Counter {};

/// Runs a method's thunk as a dispatcher would.
byname::Invocation run(const Method& method, void* object, void* result,
                       std::vector<void*> slots = {}) {
  for (const auto upcast : method.upcasts) object = upcast(object);
  byname::Invocation invocation;
  invocation.object = object;
  invocation.slots = slots.data();
  invocation.result = result;
  method.thunk(method.callable.get(), invocation);
  return invocation;
}

std::vector<std::string> method_names(const byname::ClassInfo& methods) {
  std::vector<std::string> names;
  for (const Method& method : methods.methods()) names.push_back(method.name);
  return names;
}

TEST(Class, RecordsExtrasInAnyOrder) {
  const auto greet = [](Counter&, const std::string&, byname::Context&, std::optional<int>, int) {};
  const Method method = Class<Counter>()
                            .require(byname::role("staff"))
                            .def("greet", greet, byname::role("admin"), arg("name").doc("Who."),
                                 "Greets.", arg("age"), byname::concurrent, arg("times") = 2)
                            .methods()[0];
  EXPECT_EQ(method.doc, "Greets.");
  EXPECT_TRUE(method.concurrent);
  EXPECT_THAT(method.roles, ElementsAre("admin", "staff"));
  EXPECT_EQ(method.parameters[0].field.doc, "Who.");
  EXPECT_TRUE(method.parameters[0].field.required);
  EXPECT_EQ(method.parameters[1].use, byname::Use::context);
  EXPECT_EQ(method.parameters[2].field.name, "age");
  EXPECT_FALSE(method.parameters[2].field.required);
  EXPECT_EQ(*static_cast<const int*>(method.parameters[3].field.default_value.get()), 2);
}

TEST(Class, DescribedMethodsHaveNumberedParameters) {
  const auto described = Class<Counter>::described();
  EXPECT_THAT(method_names(described), ElementsAre("add", "peek"));
  EXPECT_EQ(described.methods()[0].parameters[0].field.name, "arg1");
  EXPECT_EQ(described.methods()[0].parameters[0].field.number, 1U);
}

TEST(Class, InheritedMethodsReachTheBaseAndReferencesAreNotCopied) {
  const auto methods = Class<Stopwatch>().inherit(Class<Counter>::described()).methods();
  Stopwatch watch;
  std::int64_t step = 3;
  std::int64_t result = 0;
  run(methods[0], &watch, &result, {&step});
  EXPECT_EQ(result, 3);
  EXPECT_EQ(watch.padding, -1);
  EXPECT_EQ(run(methods[1], &watch, &result).result, &watch.total);
}

TEST(Class, OwnMethodReplacesAnInheritedOne) {
  const auto own = [](Stopwatch&) {};
  EXPECT_THAT(method_names(Class<Stopwatch>().def("add", own).inherit(Class<Counter>::described())),
              ElementsAre("peek", "add"));
}

TEST(Class, ConstPropertyHasNoSetter) {
  EXPECT_THAT(
      method_names(
          Class<Counter>().property("total", &Counter::total).property("limit", &Counter::limit)),
      ElementsAre("get_total", "set_total", "get_limit"));
}

TEST(Class, PropertyThatHoldsAViewHasNoSetter) {
  struct Labels {
    std::string_view title;
    std::vector<std::string_view> tags;
  };
  EXPECT_THAT(
      method_names(
          Class<Labels>().property("title", &Labels::title).property("tags", &Labels::tags)),
      ElementsAre("get_title", "get_tags"));
}

TEST(Context, FindsMetadataByAKeyInAnyCase) {
  struct Traced : byname::Context {
    std::vector<std::pair<std::string_view, std::string_view>> metadata() const override {
      return {{"x-request-id", "7"}};
    }
  };
  const byname::Context& context = Traced();
  EXPECT_EQ(context.metadata("X-Request-Id"), "7");
  EXPECT_EQ(context.metadata("x-request"), std::nullopt);
}

TEST(Class, ResultHookGivesAValueOrAStatus) {
  const Method halve =
      Class<Counter>().def("halve", &Counter::halve, arg("n"), byname::out("rest")).methods()[0];
  EXPECT_EQ(halve.result, type_of<int>());
  Counter counter;
  int number = 7;
  int rest = 0;
  int half = 0;
  EXPECT_TRUE(run(halve, &counter, &half, {&number, &rest}).status.ok());
  EXPECT_EQ(std::pair(half, rest), std::pair(3, 1));
  number = -1;
  EXPECT_EQ(text_of(run(halve, &counter, &half, {&number, &rest}).status),
            "OUT_OF_RANGE: negative");
}

TEST(Class, TranslatorClaimsOnlyItsOwnException) {
  const byname::Translator translator = byname::Functions()
                                            .def("f", [] {})
                                            .translate<std::range_error>(Code::aborted)
                                            .methods()[0]
                                            .translators[0];
  EXPECT_EQ(text_of(translator(std::make_exception_ptr(std::range_error("far")))), "ABORTED: far");
  EXPECT_TRUE(translator(std::make_exception_ptr(42)).ok());
}

TEST(Class, MistakesThatOnlyRunningShowsAreKeptForExpose) {
  const auto mistake = [](const auto& extra) {
    return byname::Functions().def("f", [](std::uint8_t) {}, extra).methods()[0].mistake;
  };
  EXPECT_EQ(mistake(arg("n") = 256), "the default of \"n\" does not fit uint8");
  EXPECT_EQ(mistake(arg("n").bytes()), "parameter \"n\" is marked bytes() but holds no string");
  EXPECT_EQ(mistake(arg("")), "a parameter has an empty name");
}

struct Overloaded {
  int pick(int /*number*/) const noexcept { return 1; }
  int pick(const std::string& /*text*/) & { return 2; }
  int pick() const { return 3; }
  int pick() { return 4; }
  static int pick(double /*real*/) { return 5; }
};

TEST(Overload, PicksByParametersAndThenPrefersTheMethodThatIsNotConst) {
  Overloaded object;
  EXPECT_EQ((object.*byname::overload<const std::string&>(&Overloaded::pick))(""), 2);
  EXPECT_EQ((object.*byname::overload<>(&Overloaded::pick))(), 4);
  EXPECT_EQ(byname::overload<double>(&Overloaded::pick)(0), 5);

  int argument = 0;
  int result = 0;
  const auto methods = Class<Overloaded>().def("pick", byname::overload<int>(&Overloaded::pick));
  run(methods.methods()[0], &object, &result, {&argument});
  EXPECT_EQ(result, 1);
}

}  // namespace samples
