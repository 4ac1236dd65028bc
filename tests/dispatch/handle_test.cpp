#include <numeric>

#include "dispatch/fixtures.hpp"

namespace byname {
namespace {

class Handles : public testing::TestWithParam<std::string> {
 protected:
  Handles() { registry_.expose("t.Adder", std::make_shared<Adder>(), adder_class()); }
  Handle handle() const { return registry_.resolve(GetParam()); }

  Registry registry_;
  std::int64_t sum_ = 0;
};
INSTANTIATE_TEST_SUITE_P(, Handles, testing::Values("t.Adder.add", "t.Adder.add_in_turn"));

TEST_P(Handles, CallWithValuesByNameAndTyped) {
  ASSERT_TRUE(handle().call({Value::of(1L), Value::of(2L)}, Value::of(sum_)).ok());
  EXPECT_EQ(sum_, 3);
  ASSERT_TRUE(registry_.call(GetParam(), {Value::of(3L), Value::of(4L)}, Value::of(sum_)).ok());
  EXPECT_EQ(sum_, 7);
  EXPECT_EQ(handle().as<Add>()(5, 6), 11);
}

TEST_P(Handles, AnAbsentArgumentTakesItsDefaultOrIsRefused) {
  ASSERT_TRUE(handle().call({Value::of(1L)}, Value::of(sum_)).ok());
  EXPECT_EQ(sum_, 11);
  EXPECT_THAT(handle().call({Value(), Value::of(1L)}).message(),
              HasSubstr("missing argument \"a\""));
}

TEST_P(Handles, WrongValuesAreNamed) {
  EXPECT_THAT(handle().call({Value::of(1L), Value::of(2.5)}, Value::of(sum_)).message(),
              HasSubstr("b: expected int64, got double"));
  EXPECT_THAT(handle().call({Value::of(1L), Value::of(2L)}, Value::of(0L)).message(),
              HasSubstr("result: expected a settable int64, got an unsettable int64"));
  EXPECT_THAT(handle().call({Value::of(1L), Value::of(2L), Value::of(3L)}).message(),
              HasSubstr("takes 2 arguments, got 3"));
  EXPECT_THAT(thrown_by([&] { handle().as<int(std::string)>(); }),
              HasSubstr("is int64(int64, int64), not int32(string)"));
}

TEST_P(Handles, FollowAReplaceThatKeepsTheSignature) {
  const auto add = handle().as<Add>();
  registry_.replace("t.Adder", std::make_shared<Adder>(Adder{100}), adder_class());
  EXPECT_EQ(add(1, 2), 103);

  registry_.replace("t.Adder", std::make_shared<Adder>(),
                    Class<Adder>().def("add", &Adder::add, arg("x"), arg("y")));
  EXPECT_THAT(thrown_by([&] { add(1, 2); }), HasSubstr("withdrawn, or has a new signature"));
}

TEST_P(Handles, NoCallFailsWhileTheObjectIsReplaced) {
  const auto add = handle().as<Add>();
  std::atomic<bool> done = false;
  std::jthread caller([&] {
    for (std::int64_t last = 0; !done;) {
      const std::int64_t now = add(0, 0);
      ASSERT_GE(now, last);
      ASSERT_TRUE(registry_.call(GetParam(), {Value::of(0L)}).ok());
      last = now;
    }
  });
  for (std::int64_t bias = 1; bias <= 500; ++bias) {
    registry_.replace("t.Adder", std::make_shared<Adder>(Adder{bias}), adder_class());
  }
  done = true;
}

TEST(Handle, OutlivesItsRegistryAndKeepsNothingAlive) {
  auto adder = std::make_shared<Adder>();
  auto captured = std::make_shared<int>();
  const std::weak_ptr<void> objects[] = {adder, captured};
  std::optional<Registry> registry(std::in_place);
  registry->expose(
      "t.Adder", std::exchange(adder, nullptr),
      Class<Adder>().def("get", [kept = std::move(captured)](Adder&) { return *kept; }));
  const Handle handle = registry->resolve("t.Adder.get");
  registry.reset();
  EXPECT_TRUE(objects[0].expired());
  EXPECT_TRUE(objects[1].expired());
  EXPECT_EQ(handle.call({}).code(), Code::unimplemented);
}

TEST(Handle, AnUnknownNameSuggestsOnlyWhatTheCallerMaySee) {
  Registry registry;
  registry.expose("t.Bank", Functions().def("empty", [] {}, role("admin")));
  EXPECT_THAT(registry.call("t.Bank.emtpy", {}).message(), HasSubstr("mean \"t.Bank.empty\"?"));
  const Caller guest{"guest", {"reader"}};
  const Caller admin{"root", {"reader", "admin"}};
  EXPECT_EQ(thrown_by([&] { registry.resolve("t.Bank.empty", &guest); }),
            "unknown method \"t.Bank.empty\"");
  EXPECT_TRUE(registry.resolve("t.Bank.empty", &admin).call({}).ok());
}

TEST(Handle, CopiesWhatTheMethodConsumesAndWritesOutputs) {
  Registry registry;
  const auto split = [](std::vector<int> list, int& count, std::string* note, Context& context) {
    count += static_cast<int>(list.size());
    *note = context.deadline() ? "deadline" : "none";
    const std::vector<int> consumed = std::move(list);
    return std::reduce(consumed.begin(), consumed.end());
  };
  registry.expose("t.F", Functions().def("split", split, arg("list"), inout("count"), out("note")));
  const std::vector list{1, 2, 3};
  int count = 1;
  std::string note;
  const auto call =
      registry.resolve("t.F.split").as<int(const std::vector<int>&, int&, std::string&)>();
  EXPECT_EQ(call(list, count, note), 6);
  EXPECT_EQ(list.size(), 3);
  EXPECT_EQ(count, 4);
  EXPECT_EQ(note, "none");
}

TEST(Handle, GivesAMethodItsContextInAnyPlaceAndRefusesAnOutputThatCannotBeSet) {
  Registry registry;
  const auto join = [](std::string left, Context& context, const char* right, int& size) {
    size = static_cast<int>(left.append(context.method()).append(right).size());
    return left;
  };
  registry.expose("t.F", Functions()
                             .def("a", join, arg("left"), arg("right"), out("size"))
                             .def("b", join, arg("left"), arg("right"), out("size"), concurrent));
  for (const std::string name : {"t.F.a", "t.F.b"}) {
    const Handle handle = registry.resolve(name);
    std::string text = "<";
    const std::string right = ">";
    int size = 0;
    ASSERT_TRUE(
        handle.call({Value::of(text), Value::of(right), Value::of(size)}, Value::of(text)).ok());
    EXPECT_EQ(text, "<" + name + ">");
    EXPECT_EQ(size, 7);
    EXPECT_THAT(handle
                    .call({Value::of(text), Value::of(right), Value::of(std::as_const(size))},
                          Value::of(text))
                    .message(),
                HasSubstr("size: expected a settable int32"));
  }
}

TEST(Handle, UnwrapsAResultAndCopiesAReferenceWithTheTurnOrWithout) {
  Registry registry;
  const auto half = [](int n) -> Result<int> {
    if (n % 2 != 0) return Status(Code::out_of_range, "odd");
    return n / 2;
  };
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): that is the case under test
  const auto same = [](const std::string& text) -> const std::string& { return text; };
  registry.expose("t.F", Functions().def("half", half).def("same", same));
  registry.expose("t.G", Functions().def("half", half, concurrent).def("same", same, concurrent));
  for (const std::string service : {"t.F", "t.G"}) {
    int result = 0;
    EXPECT_TRUE(registry.call(service + ".half", {Value::of(6)}, Value::of(result)).ok());
    EXPECT_EQ(registry.call(service + ".half", {Value::of(7)}, Value::of(result)).code(),
              Code::out_of_range);
    EXPECT_EQ(result, 3);
    const std::string text(100, 'x');
    EXPECT_EQ(registry.resolve(service + ".same").as<std::string(std::string)>()(text), text);
    EXPECT_EQ(text.size(), 100);
  }
}

struct LibraryError : std::runtime_error {
  using runtime_error::runtime_error;
};

TEST(Handle, WhatIsThrownBecomesAStatusAndSecretsStayInTheLog) {
  const auto fail = [](int how) -> Status {
    if (how == 0) throw Error(Code::not_found, "gone");
    if (how == 1) throw std::invalid_argument("bad");
    if (how == 2) throw LibraryError("busy");
    if (how == 3) throw std::runtime_error("secret");
    if (how == 4) throw 42;  // NOLINT(misc-throw-by-value-catch-by-reference)
    return {Code::data_loss, "returned"};
  };
  Registry registry;
  registry.expose("t.F",
                  Functions().def("fail", fail, concurrent).translate<LibraryError>(Code::aborted));
  const auto outcome = [&](int how) {
    const Status status = registry.call("t.F.fail", {Value::of(how)});
    return std::string(code_name(status.code())) + ' ' + std::string(status.message());
  };
  EXPECT_EQ(outcome(0), "NOT_FOUND gone");
  EXPECT_EQ(outcome(1), "INVALID_ARGUMENT bad");
  EXPECT_EQ(outcome(2), "ABORTED busy");
  for (const int how : {3, 4}) {
    EXPECT_THAT(outcome(how), testing::MatchesRegex("UNKNOWN t.F.fail failed; see incident "
                                                    "[0-9a-f]{16} in the server's log"));
  }
  EXPECT_EQ(outcome(5), "DATA_LOSS returned");
}

TEST(Handle, ANameCostsOneLookupOnEachThreadUntilItsObjectIsReplaced) {
  Registry registry;
  registry.expose("t.Adder", std::make_shared<Adder>(), adder_class());
  const auto& counts = detail::thread_state().dispatches;
  const auto dispatches_of = [&](int calls) {
    const std::pair before(counts[0].get(), counts[1].get());
    while (calls-- > 0) registry.call("t.Adder.add", {Value::of(1L)}).check();
    return std::pair(counts[0].get() - before.first, counts[1].get() - before.second);
  };
  EXPECT_THAT(dispatches_of(100), testing::Pair(99, 1));
  EXPECT_THAT(dispatches_of(100), testing::Pair(100, 0));
  registry.replace("t.Adder", std::make_shared<Adder>(), adder_class());
  EXPECT_EQ(dispatches_of(100).second, 1);
}

}  // namespace
}  // namespace byname
