#include <byname/eigen.hpp>
#include <byname/reflection/signature.hpp>
#include <random>

#include "support/json_checks.hpp"
#include "support/wire_checks.hpp"

namespace {

using byname::Array;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
namespace as_json = byname::json_test;
namespace records = byname::testing;

std::string raw(std::initializer_list<double> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(double)};
}

std::string array_record(std::initializer_list<std::uint64_t> shape, const std::string& data) {
  std::string lengths;
  for (const std::uint64_t length : shape) lengths += records::varint(length);
  return records::sized(1, records::sized(1, lengths) + records::sized(2, data));
}

TEST(Array, IsIndexedRowByRowAndChecksItsIndices) {
  Array<int> grid({2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_EQ(grid(1, 0), 4);
  grid(0, 2) = 9;
  EXPECT_EQ(grid[2], 9);
  EXPECT_THROW(grid(2, 0), std::out_of_range);
  EXPECT_THROW(grid(0, -1), std::out_of_range);
  EXPECT_THROW(grid(1), std::out_of_range);
  EXPECT_EQ(Array<int>({}, {7})(), 7);
}

TEST(Array, AlwaysMatchesItsShape) {
  EXPECT_THAT(Array<bool>({2}), ElementsAre(false, false));
  EXPECT_THROW(Array<int>({2, 2}, {1, 2, 3}), std::invalid_argument);
  EXPECT_THROW(Array<int>({SIZE_MAX / 2, 4}), std::invalid_argument);
  Array<int> source({1, 2}, {1, 2});
  const Array<int> copy = source;
  const Array<int> moved = std::move(source);
  EXPECT_EQ(moved, copy);
  EXPECT_EQ(source, Array<int>({0}));  // NOLINT(bugprone-use-after-move): it is left empty
  EXPECT_NE(moved, Array<int>({2, 1}, {1, 2}));
}

TEST(ArrayInJson, IsNestedArraysOfAnyRank) {
  as_json::expect_unchanged<Array<double>>(
      {"1.5", "[]", "[[],[]]", R"([1,"NaN"])", "[[1,2,3],[4,5,6]]", "[[[1],[2]],[[3],[4]]]"});
  as_json::expect_unchanged<Array<std::complex<float>>>({"[1,2]", "[]", "[[1,2],[3,4],[5,6]]"});
  as_json::expect_unchanged<Array<std::uint64_t>>({"[18446744073709551615]"});
  as_json::expect_unchanged<Eigen::MatrixXd>({"[]", "[[],[]]", "[[1,2,3],[4,5,6]]"});
  EXPECT_EQ(as_json::reread<Eigen::Matrix3Xd>("[]"), "[[],[],[]]");
}

TEST(ArrayInJson, IsRefusedUnlessItIsRectangularAndFits) {
  using as_json::reread;
  EXPECT_EQ(reread<Array<double>>("[[1,2],[3]]"),
            "[1]: expected an array of 2, like the first, got an array of 1");
  EXPECT_EQ(reread<Array<double>>("[[],[3]]"),
            "[1]: expected an array of 0, like the first, got an array of 1");
  EXPECT_EQ(reread<Array<double>>("[[1],2]"), "[1]: expected an array of 1, like the first, got 2");
  EXPECT_EQ(reread<Array<double>>("[1,[2]]"), "[1]: expected double, got an array");
  EXPECT_EQ(reread<Array<std::int8_t>>("[[1,128]]"), "[0][1]: expected int8, got 128");
  EXPECT_EQ(reread<Array<double>>(as_json::nested_arrays(33)), "an array has at most 32 axes");
  as_json::expect_refused<Array<std::complex<float>>>({"1", "[1,2,3]", "[[1],[2]]"}, "two");
  EXPECT_EQ(reread<Eigen::Vector3d>("[1,2]"), "expected array<double, 3>, got the shape (2)");
  as_json::expect_refused<Eigen::Matrix3d>({"[]", "[[],[],[]]", "1", "[1,2,3]", "{}"});
  as_json::expect_refused<Eigen::VectorXd>({"[[1],[2]]", "1"});
}

TEST(ArrayInProtobuf, IsItsShapeAndThenItsRows) {
  const std::string expected = array_record({2, 3}, raw({1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(records::encoded(Array<double>({2, 3}, {1, 2, 3, 4, 5, 6})), expected);
  EXPECT_EQ(records::encoded(Eigen::MatrixXd{{1, 2, 3}, {4, 5, 6}}), expected);
  EXPECT_EQ(records::decoded<Eigen::MatrixXd>(expected)(1, 0), 4);
}

TEST(ArrayInProtobuf, MayComeInPiecesOrUnpacked) {
  const std::string body = records::sized(2, raw({1, 2})) + records::integer(1, 2) +
                           records::tag(2, 1) + raw({3}) + records::integer(7, 7) +
                           records::integer(1, 2) + records::sized(2, raw({4}));
  EXPECT_EQ(records::decoded<Array<double>>(records::sized(1, body)),
            Array<double>({2, 2}, {1, 2, 3, 4}));
  EXPECT_EQ(records::decoded<Array<double>>(records::sized(1, "")), Array<double>());
  EXPECT_EQ(records::decoded<Array<double>>(array_record({}, raw({5}))), Array<double>({}, {5}));
}

TEST(ArrayInProtobuf, IsRefusedIfItsShapeIsNotItsData) {
  const auto outcome = &records::decode_outcome<Array<double>>;
  EXPECT_EQ(outcome(array_record({1U << 30U, 1U << 20U}, raw({1}))),
            "INVALID_ARGUMENT result: expected 9007199254740992 bytes of data for the shape "
            "(1073741824, 1048576), got 8");
  for (const std::string& bad :
       {array_record({1ULL << 32U, 1ULL << 32U}, ""), array_record({1ULL << 61U}, ""),
        array_record({UINT64_MAX, 0}, ""), array_record({1ULL << 40U, 0}, ""),
        array_record({1}, "1234567"), array_record({}, raw({1, 2})),
        records::sized(1, records::sized(1, std::string(1000, '\1')))}) {
    EXPECT_THAT(outcome(bad), ::testing::StartsWith("INVALID_ARGUMENT"));
  }
  EXPECT_THAT(records::decode_outcome<Array<bool>>(array_record({1}, "\2")), HasSubstr("0 or 1"));
  EXPECT_THAT(records::decode_outcome<Eigen::Vector3d>(""), HasSubstr("expected 24 bytes"));
}

template <class Scalar>
void expect_columns_become_rows(std::mt19937& random) {
  for (int round = 0; round < 12; ++round) {
    const std::size_t rows = random() % (round % 3 == 0 ? 300 : 12);
    const std::size_t columns = random() % (round % 3 == 1 ? 300 : 20);
    Array<Scalar> by_rows({rows, columns});
    Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic> by_columns(rows, columns);
    for (std::size_t i = 0; i < by_rows.size(); ++i) {
      by_columns(i / columns, i % columns) = by_rows[i] = static_cast<Scalar>(random() % 251);
    }
    const std::string bytes = records::encoded(by_rows);
    EXPECT_EQ(records::encoded(by_columns), bytes) << rows << 'x' << columns;
    EXPECT_EQ(records::encoded(records::decoded<decltype(by_columns)>(bytes)), bytes);
  }
}

TEST(EigenMatrix, TravelsRowByRowWhateverItsSizeAndScalar) {
  std::mt19937 random(18);
  expect_columns_become_rows<std::uint8_t>(random);
  expect_columns_become_rows<std::int16_t>(random);
  expect_columns_become_rows<float>(random);
  expect_columns_become_rows<double>(random);
  expect_columns_become_rows<std::complex<double>>(random);
}

TEST(ArrayInAnyFormat, ADamagedMessageIsRefusedOrGivesAValueThatCanBeSent) {
  using Mixed = std::tuple<Array<std::int16_t>, Eigen::Matrix3Xd, Array<bool>,
                           std::variant<int, Array<std::complex<float>>, std::vector<std::string>>>;
  const Mixed sample{Array<std::int16_t>({2, 1, 2}), Eigen::Matrix3Xd::Ones(3, 2), Array<bool>({3}),
                     Array<std::complex<float>>({2})};
  std::mt19937 random(18);
  for (const auto format :
       {byname::Format::protobuf, byname::Format::json, byname::Format::protobuf_json}) {
    const auto codec = byname::make_codec(format, byname::type_of<Mixed>());
    byname::StringOutput whole;
    codec->encode(&sample, whole).check();
    int accepted = 0;
    for (int round = 0; round < 1500; ++round) {
      std::vector<char> bytes(whole.data(), whole.data() + whole.size());
      bytes[random() % bytes.size()] =
          round % 2 == 0 ? bytes[random() % bytes.size()] : static_cast<char>(random());
      Mixed value;
      byname::Scratch scratch;
      byname::Decoding decoding{scratch};
      if (!codec->decode({bytes.data(), bytes.size()}, &value, decoding).ok()) continue;
      ++accepted;
      byname::StringOutput again;
      EXPECT_TRUE(codec->encode(&value, again).ok());
    }
    EXPECT_GT(accepted, 0);
  }
}

TEST(ArrayValue, IsCopiedAndComparedThroughItsType) {
  Eigen::MatrixXd from{{1, 2}, {3, 4}};
  Eigen::MatrixXd to;
  EXPECT_FALSE(*byname::Value::of(to).equals(byname::Value::of(from)));
  byname::Value::of(to).set(byname::Value::of(from)).check();
  EXPECT_EQ(to(0, 1), 2);
  EXPECT_TRUE(*byname::Value::of(to).equals(byname::Value::of(from)));
  EXPECT_EQ(byname::canonical_text(byname::type_of<Eigen::Matrix3Xd>()), "array(double,3,-1)");
}

}  // namespace
