#include <Eigen/Geometry>
#include <byname/nlohmann.hpp>

#include "support/json_checks.hpp"

template <>
struct byname::Convert<Eigen::Quaterniond> {
  static std::array<double, 4> to_wire(const Eigen::Quaterniond& turn) {
    return {turn.w(), turn.x(), turn.y(), turn.z()};
  }
  static Eigen::Quaterniond from_wire(const std::array<double, 4>& wire) {
    return {wire[0], wire[1], wire[2], wire[3]};
  }
};

namespace limits {

using nlohmann::ordered_json;

struct Turned {
  Eigen::Quaterniond turn;
};
struct Documents {
  std::vector<ordered_json> all;
};
BOOST_DESCRIBE_STRUCT(Turned, (), (turn))
BOOST_DESCRIBE_STRUCT(Documents, (), (all))

/// Reading one takes 124,750 comparisons of keys, so `decoded` affords two but not three.
ordered_json wide_object() {
  ordered_json object;
  for (int key = 0; key < 500; ++key) object[std::to_string(key)] = 0;
  return object;
}

template <class T>
byname::Status decoded(const byname::Codec& codec, std::string_view input) {
  T value;
  byname::Scratch scratch;
  byname::Decoding decoding{.scratch = scratch, .max_value_bytes = 1U << 19U};
  return codec.decode(input, &value, decoding);
}

void expect_too_many_collisions(const byname::Status& status) {
  EXPECT_THAT(std::string(status.message()), ::testing::HasSubstr("too many keys collide"));
}

TEST(Collisions, AreCountedAcrossTheRecordsOfAMessage) {
  const auto codec = byname::protobuf_codec(byname::type_of<Documents>());
  const auto varint = [](std::size_t number) {
    std::string bytes;
    for (; number >= 128; number /= 128) bytes += static_cast<char>(number % 128 + 128);
    return bytes + static_cast<char>(number);
  };
  const std::string text = wide_object().dump();
  const std::size_t number = byname::type_of<Documents>().fields()[0].number;
  const std::string record = varint(number * 8 + 2) + varint(text.size()) + text;
  EXPECT_TRUE(decoded<Documents>(*codec, record + record).ok());
  expect_too_many_collisions(decoded<Documents>(*codec, record + record + record));
}

TEST(Collisions, AreCountedAcrossBareVariants) {
  using Row = std::vector<std::variant<std::vector<int>, ordered_json>>;
  const auto codec = byname::json_codec(byname::type_of<Row>());
  const std::string cell = "[" + wide_object().dump() + "]";
  EXPECT_TRUE(decoded<Row>(*codec, "[" + cell + "," + cell + "]").ok());
  expect_too_many_collisions(decoded<Row>(*codec, "[" + cell + "," + cell + "," + cell + "]"));
}

TEST(OrderedJson, GrowsWithoutCopyingItsMembers) {
  ordered_json object = ordered_json::parse(R"({"first":[1]})");
  const ordered_json* element = &object["first"][0];
  const auto& access = byname::type_of<ordered_json>().access<byname::JsonAccess>();
  for (int key = 0; key < 20; ++key) {
    ASSERT_NE(access.insert(&object, std::to_string(key)), nullptr);
    ASSERT_EQ(&object["first"][0], element);
  }
  EXPECT_EQ(access.insert(&object, "first"), nullptr);
}

TEST(ConvertedMember, IsRequiredIfItStartsUndefined) {
  EXPECT_THAT(byname::json_test::reread<Turned>("{}"),
              ::testing::HasSubstr(R"(missing field "turn")"));
  byname::json_test::expect_unchanged<Turned>({R"({"turn":[1,0,0,0]})"});
}

}  // namespace limits
