#include <byname/codec/json_rpc.hpp>

#include "support/json_checks.hpp"
#include "support/random_value.hpp"
#include "support/type_zoo.hpp"

namespace byname::json_test {

void expect_round_trip(Type type, testing::RandomValues& random) {
  const Box sent = random.make(type);
  const std::string text = written(type, sent.address());
  const Box received(type);
  Scratch scratch;
  Decoding decoding{scratch};
  const Status status = json_codec(type)->decode(text, received.address(), decoding);
  ASSERT_TRUE(status.ok()) << type.name() << ": " << status.message() << " in " << text;
  ASSERT_EQ(compare_values(type, sent.address(), received.address()), 0) << text;
}

TEST(JsonRoundTrip, KeepsRandomValuesOfEveryKind) {
  testing::RandomValues random(1);
  for (const Type type : zoo::all_types()) {
    for (int i = 0; i < 100 && !HasFailure(); ++i) expect_round_trip(type, random);
  }
}

TEST(JsonRoundTrip, KeepsRandomValuesOfRandomTypes) {
  testing::RandomValues random(2);
  const std::vector<Type> leaves = zoo::all_types();
  for (int i = 0; i < 1000 && !HasFailure(); ++i) {
    expect_round_trip(random.make_type(leaves, 3), random);
  }
}

TEST(JsonFloats, RoundAsTheCLibraryDoes) {
  testing::RandomValues random(4);
  const auto digits = [&random](std::size_t most) {
    std::string text(1 + random.below(most), '0');
    for (char& c : text) c = "00000999991234567"[random.below(17)];
    return text;
  };
  for (int i = 0; i < 20'000; ++i) {
    std::string text = random.below(3) == 0 ? "0" : "1" + digits(25);
    if (random.below(3) > 0) text += "." + digits(40);
    if (random.below(3) > 0) {
      text += "e" + std::to_string(static_cast<int>(random.below(620)) - 350);
    }
    double value = -1;
    reread(type_of<double>(), text, &value);
    ASSERT_EQ(value, std::strtod(text.c_str(), nullptr)) << text;
  }
}

TEST(JsonRoundTrip, NeverAcceptsAContainerThatWasCutShort) {
  testing::RandomValues random(3);
  for (const Type type : zoo::all_types()) {
    const Type list = *list_of(type);
    const std::string text = written(list, random.make(list).address());
    for (int i = 0; i < 30; ++i) {
      const std::string cut = text.substr(0, random.below(text.size()));
      Scratch scratch;
      Decoding decoding{scratch};
      ASSERT_FALSE(json_codec(list)->decode(cut, Box(list).address(), decoding).ok()) << cut;
      ASSERT_FALSE(json_rpc::Envelope().parse(cut, scratch).ok()) << cut;
    }
  }
}

}  // namespace byname::json_test
