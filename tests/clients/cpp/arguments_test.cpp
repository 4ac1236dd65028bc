#include <map>
#include <random>

#include "served.hpp"

namespace client_test {
namespace theirs {

enum class Colour { red, green, blue };
BOOST_DESCRIBE_ENUM(Colour, red, green, blue)

struct Tree {
  std::string label;
  std::int64_t weight = 7;
  std::vector<Tree> children;
  bool only_theirs = true;
};
BOOST_DESCRIBE_STRUCT(Tree, (), (label, weight, children, only_theirs))

struct Pinned {
  std::int32_t count = 0;
  std::string blob;
};

}  // namespace theirs

namespace ours {

enum class Colour { green, red };
BOOST_DESCRIBE_ENUM(Colour, green, red)

struct Tree {
  std::vector<Tree> children;
  int weight = 0;
  std::string label;
  std::optional<int> only_ours;
  bool operator==(const Tree&) const = default;
};
BOOST_DESCRIBE_STRUCT(Tree, (), (children, weight, label, only_ours))

struct Misspelt {
  std::string lable;
};
BOOST_DESCRIBE_STRUCT(Misspelt, (), (lable))

struct Pinned {
  std::string blob;
  std::int64_t count = 99;
};
BOOST_DESCRIBE_STRUCT(Pinned, (), (blob, count))

struct Division {
  int remainder = 0;
  int result = 0;
};
BOOST_DESCRIBE_STRUCT(Division, (), (remainder, result))

struct Shape {
  virtual ~Shape() = default;
  int sides = 0;
};
BOOST_DESCRIBE_STRUCT(Shape, (), (sides))
struct Circle : Shape {};

/// A number that is asked of a server as it is sent.
struct Asked {
  const Client* client = nullptr;
};

struct OnlySent {
  int number = 0;
};

}  // namespace ours
}  // namespace client_test

template <>
struct byname::Convert<client_test::ours::OnlySent> {
  static int to_wire(const client_test::ours::OnlySent& value) { return value.number; }
};

template <>
struct byname::Convert<client_test::ours::Asked> {
  static int to_wire(const client_test::ours::Asked& value) {
    return value.client->call<int>("t.S.sub", 50, 47);
  }
};

template <>
struct byname::Describe<client_test::theirs::Pinned> {
  static void describe(Struct<client_test::theirs::Pinned>& type) {
    type.field("count", &client_test::theirs::Pinned::count).number(1);
    type.field("blob", &client_test::theirs::Pinned::blob).number(2).bytes();
  }
};

namespace client_test {
namespace {

template <class T>
T echo(Stateless& /*object*/, T value) {
  return value;
}

class Arguments : public Served {
 protected:
  template <class T>
  void expose_echo() {
    expose(Methods().def("echo", &echo<T>, arg("value")));
  }
};

TEST_F(Arguments, GoByPositionOrByNameAndDefaultsFillTheRest) {
  expose(subtraction());
  EXPECT_EQ(client().call<int>("t.S.sub", 5, 3), 2);
  EXPECT_EQ(client().call<int>("t.S.sub", 5), 4);
  EXPECT_EQ(client().call<int>("t.S.sub", 5, 0), 5);
  EXPECT_EQ(client().call<int>("t.S.sub", 5, std::nullopt), 4);
  EXPECT_EQ(client().call<int>("t.S.sub", 5, arg("b") = 7), -2);
  EXPECT_EQ(client().call<int>("t.S.sub", arg("b") = 5, arg("a") = 7), 2);
  EXPECT_EQ(client().call<int>("t.S.sub", arg("B") = 5, arg("a_") = 7), 2);
  EXPECT_EQ(client().call<double>("t.S.sub", 5U, std::int8_t{-3}), 8.0);
}

TEST_F(Arguments, AValueThatCouldNotArriveWholeIsRefusedBeforeTheMethodRuns) {
  std::atomic<int> runs = 0;
  const auto sides = [&](Stateless&, const ours::Shape& shape) { return shape.sides + ++runs; };
  expose(Methods().def("sides", sides, arg("shape")));
  const ours::Circle circle;
  EXPECT_FAILURE(client().call("t.S.sides", static_cast<const ours::Shape&>(circle)), "Circle");
  EXPECT_FAILURE(client().call<ours::OnlySent>("t.S.sides", ours::Shape()), "from_wire");
  EXPECT_EQ(client().call<int>("t.S.sides", ours::Shape()), 1);
  stop();
}

TEST_F(Arguments, AConversionMayMakeACallWhileOneIsBeingEncoded) {
  expose(subtraction());
  EXPECT_EQ(client().call<int>("t.S.sub", 10, ours::Asked{&client()}), 7);
}

TEST_F(Arguments, MistakesShowBothSignatures) {
  expose(subtraction());
  EXPECT_EQ(failure_of([&] { client().call<int>("t.S.sub", "five", 3); }),
            "INVALID_ARGUMENT: cannot call t.S.sub(a: int64, b: int64 = 1) -> int64 as "
            "(string, int32) -> int32: a: the server has int64, not string");
  EXPECT_FAILURE(client().call("t.S.sub", 2.5), "a: the server has int64, not double");
  EXPECT_FAILURE(client().call<std::string>("t.S.sub", 1), "result: the server has int64");
  EXPECT_FAILURE(client().call("t.S.sub"), "\"a\" is missing");
  EXPECT_FAILURE(client().call("t.S.sub", 1, 2, 3), "too many arguments");
  EXPECT_FAILURE(client().call("t.S.sub", 1, arg("a") = 2), "\"a\" is given twice");
  EXPECT_FAILURE(client().call("t.S.sub", 1, arg("bb") = 2), "did you mean \"b\"");
  EXPECT_FAILURE(client().call("t.S.sub", arg("a") = 2, 1), "by position follows one by name");
  EXPECT_FAILURE(client().call("t.S.sbu", 1), "UNIMPLEMENTED");
  EXPECT_FAILURE(client().stream<int>("t.S.sub", 1), "does not stream");
  EXPECT_FAILURE(client().resolve<int(bool)>("t.S.sub"), "the server has int64, not bool");
}

TEST_F(Arguments, AnIntegerArrivesExactlyOrIsRefused) {
  expose(Methods()
             .def("i32", &echo<std::int32_t>, arg("value"))
             .def("u64", &echo<std::uint64_t>, arg("value"))
             .def("f32", &echo<float>, arg("value")));
  std::mt19937_64 random(1);
  for (int i = 0; i < 200; ++i) {
    const std::int64_t value = static_cast<std::int64_t>(random()) >> (random() % 64);
    const auto round_trip = [&](const char* name, bool fits) {
      if (fits) {
        EXPECT_EQ(client().call<std::int64_t>(name, value), value);
      } else {
        EXPECT_FAILURE(client().call(name, value), std::to_string(value) + " does not fit");
      }
    };
    round_trip("t.S.i32", std::in_range<std::int32_t>(value));
    round_trip("t.S.u64", value >= 0);
  }
  EXPECT_FAILURE(client().call<std::int8_t>("t.S.i32", 300), "ran, but its reply is unusable");
  EXPECT_EQ(client().call<float>("t.S.f32", 0.1), 0.1F);
  EXPECT_EQ(client().call<double>("t.S.f32", 4), 4.0);
  EXPECT_FAILURE(client().call("t.S.f32", 16'777'217), "does not fit float");
  EXPECT_FAILURE(client().call("t.S.f32", 1e300), "does not fit float");
}

TEST_F(Arguments, AStringIsBytesWhereTheServerWantsBytes) {
  expose(Methods()
             .def("bytes", &echo<byname::Bytes>, arg("value"))
             .def("text", &echo<std::string>, arg("value")));
  const std::string binary("\xff\0a", 3);
  EXPECT_EQ(client().call<std::string>("t.S.bytes", binary), binary);
  EXPECT_EQ(client().call<std::string>("t.S.text", "A1"), "A1");
  EXPECT_EQ(client().call<std::string>("t.S.text", arg("value") = "A1"), "A1");
  EXPECT_FAILURE(client().call("t.S.text", binary), "INVALID_ARGUMENT: value");
  EXPECT_FAILURE(client().call("t.S.text", static_cast<const char*>(nullptr)), "null string");
  EXPECT_FAILURE(client().call<std::string_view>("t.S.text", "A1"), "can hold no view");
}

TEST_F(Arguments, StructMembersMatchByName) {
  expose_echo<theirs::Tree>();
  const ours::Tree tree{{{{}, 0, "leaf", {}}}, 3, "root", {}};
  EXPECT_EQ(client().call<ours::Tree>("t.S.echo", tree), tree);
  EXPECT_TRUE(client().call<theirs::Tree>("t.S.echo", tree).only_theirs);
  EXPECT_FAILURE(client().call("t.S.echo", ours::Tree{{}, 0, "", 1}), "INVALID_ARGUMENT");
  EXPECT_FAILURE(client().call("t.S.echo", ours::Misspelt{}), "did you mean \"label\"");
}

TEST_F(Arguments, MembersTakeTheServersPinnedNumbers) {
  expose_echo<theirs::Pinned>();
  const auto pinned = client().call<ours::Pinned>("t.S.echo", ours::Pinned{"\xff", 0});
  EXPECT_EQ(pinned.blob, "\xff");
  EXPECT_EQ(pinned.count, 0);
}

TEST_F(Arguments, AnEnumIsAValueOrAName) {
  expose_echo<theirs::Colour>();
  EXPECT_EQ(client().call<theirs::Colour>("t.S.echo", "BLUE"), theirs::Colour::blue);
  EXPECT_EQ(client().call<theirs::Colour>("t.S.echo", "blue"), theirs::Colour::blue);
  EXPECT_EQ(client().call<std::string>("t.S.echo", theirs::Colour::red), "red");
  EXPECT_FAILURE(client().call("t.S.echo", "bleu"), "did you mean \"blue\"");
  EXPECT_FAILURE(client().call("t.S.echo", ours::Colour::red), "has green = 1, not green = 0");
}

TEST_F(Arguments, NoneEmptyAndZeroStayDistinct) {
  using Maybe = std::optional<std::vector<int>>;
  expose_echo<Maybe>();
  for (const Maybe& value : {Maybe(), Maybe(std::vector<int>()), Maybe(std::vector{0})}) {
    EXPECT_EQ(client().call<Maybe>("t.S.echo", value), value);
  }
  EXPECT_EQ(client().call<Maybe>("t.S.echo", std::vector<long>{4}), std::vector{4});
  EXPECT_EQ(client().call<Maybe>("t.S.echo", std::nullopt), std::nullopt);
}

TEST_F(Arguments, ContainersConvertTheirContents) {
  using Theirs = std::map<std::int16_t, std::pair<std::vector<double>, std::chrono::seconds>>;
  using Ours = std::map<long, std::pair<std::vector<float>, std::chrono::milliseconds>>;
  expose_echo<Theirs>();
  const Ours value{{-1, {{0.5F, 2}, 3s}}, {0, {}}};
  EXPECT_EQ(client().call<Ours>("t.S.echo", value), value);
  EXPECT_FAILURE(client().call("t.S.echo", Ours{{70'000, {}}}), "70000 does not fit int16");
}

TEST_F(Arguments, OutputsComeAsATupleAStructOrTheResultAlone) {
  const auto divide = [](Stateless&, int a, int b, int& remainder) {
    remainder = a % b;
    return a / b;
  };
  expose(Methods().def("divide", divide, arg("a"), arg("b"), byname::out("remainder")));
  EXPECT_EQ((client().call<std::pair<int, long>>("t.S.divide", 7, 2)), std::pair(3, 1L));
  EXPECT_EQ(client().call<ours::Division>("t.S.divide", 7, 2).remainder, 1);
  EXPECT_EQ(client().call<int>("t.S.divide", 7, 2), 3);
}

TEST_F(Arguments, JsonServesCallersThatKnowNoTypes) {
  using byname::Json;
  expose(subtraction());
  EXPECT_EQ(client().call<Json>("t.S.sub", Json{R"({"a":5})"}).text, "4");
  EXPECT_EQ(client().call_async<Json>("t.S.sub", Json{"[5,3]"}).get().text, "2");
  EXPECT_EQ(client().resolve<Json(Json)>("t.S.sub").async({"[5,2]"}).get().text, "3");
  EXPECT_FAILURE(client().call<Json>("t.S.sub", 5), "takes one Json");
  EXPECT_FAILURE(client().call_async("t.S.sub", Json{"\xff"}).get(), "INVALID_ARGUMENT");
}

}  // namespace
}  // namespace client_test
