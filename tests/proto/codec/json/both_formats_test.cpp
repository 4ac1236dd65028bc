// Promises of `Codec` that hold for each format alike.

#include <cmath>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "support/json_checks.hpp"
#include "support/type_zoo.hpp"

namespace byname::json_test {

struct Unsendable {};

}  // namespace byname::json_test

template <>
struct byname::Convert<byname::json_test::Unsendable> {
  static int to_wire(json_test::Unsendable /*value*/) { throw std::runtime_error("never"); }
  static json_test::Unsendable from_wire(int /*wire*/) { return {}; }
};

namespace byname::json_test {
namespace {

class EachFormat : public ::testing::TestWithParam<Format> {
 protected:
  /// Sends `sample` to a `T`, under a limit of 1 MiB.
  template <class T, class Sample>
  static std::string received_as(const Sample& sample) {
    StringOutput message;
    make_codec(GetParam(), type_of<Sample>())->encode(&sample, message).check();
    Scratch scratch;
    Decoding decoding{.scratch = scratch, .max_value_bytes = 1U << 20U};
    T value;
    const Status status =
        make_codec(GetParam(), type_of<T>())->decode(message.view(), &value, decoding);
    return std::string(code_name(status.code())) + ": " + std::string(status.message());
  }
};

TEST_P(EachFormat, KeysThatShareAHashBucketAreRefusedBeforeTheyTakeQuadraticTime) {
  using Set = std::unordered_set<std::int64_t>;
  using Map = std::unordered_map<std::int64_t, int>;
  constexpr std::int64_t count = 5000;
  Set grown;
  for (std::int64_t i = 0; i < count; ++i) grown.insert(i);
  const auto spaced = [](std::size_t step) {
    std::pair<std::vector<std::int64_t>, std::map<std::int64_t, int>> keys;
    for (std::int64_t i = 0; i < count; ++i) {
      keys.second[keys.first.emplace_back(i * static_cast<std::int64_t>(step))] = 1;
    }
    return keys;
  };
  const auto refused = ::testing::AllOf(StartsWith("RESOURCE_EXHAUSTED"),
                                        HasSubstr("too many keys collide in the hash table"));
  EXPECT_THAT(received_as<Set>(spaced(grown.bucket_count()).first), refused);
  EXPECT_THAT(received_as<Map>(spaced(grown.bucket_count()).second), refused);
  EXPECT_EQ(received_as<Set>(spaced(1000).first), "OK: ");
  EXPECT_EQ(received_as<Map>(spaced(1000).second), "OK: ");
  EXPECT_EQ(received_as<std::unordered_multiset<int>>(std::vector(count, 1)), "OK: ");
}

TEST_P(EachFormat, NanIsRefusedAnywhereInAKey) {
  using std::pair, std::vector, zoo::Strong;
  const double nan = std::nan("");
  const auto refused =
      ::testing::AllOf(StartsWith("INVALID_ARGUMENT"), HasSubstr("[1]: NaN cannot be"));
  EXPECT_THAT(received_as<std::set<double>>(vector{1.0, nan}), refused);
  EXPECT_THAT(received_as<std::unordered_set<float>>(vector{1.0F, std::nanf("")}), refused);
  EXPECT_THAT(received_as<std::set<Strong<double>>>(vector{1.0, nan}), refused);
  EXPECT_THAT(received_as<std::set<vector<double>>>(vector<vector<double>>{{1}, {1, nan}}),
              refused);
  using Tagged = pair<int, std::optional<std::variant<int, double>>>;
  EXPECT_THAT(received_as<std::set<Tagged>>(vector<Tagged>{{1, 2}, {1, nan}}), refused);
  // A map that keeps every key, so that it can send NaN.
  const auto never_same = [](double /*a*/, double /*b*/) { return false; };
  const auto one_bucket = [](double /*key*/) { return std::size_t{0}; };
  const std::unordered_map<double, int, decltype(one_bucket), decltype(never_same)> entries{
      {nan, 99}};
  EXPECT_THAT((received_as<std::map<double, int>>(entries)), HasSubstr("[0]: NaN cannot be"));

  EXPECT_EQ(received_as<std::deque<double>>(vector{nan}), "OK: ");
  EXPECT_EQ((received_as<std::map<double, double>>(std::map<double, double>{{1, nan}})), "OK: ");
}

TEST_P(EachFormat, AValueIsChargedOnlyTheHeapThatItTakes) {
  EXPECT_EQ(received_as<std::deque<int>>(std::vector<int>(30'000)), "OK: ");
  EXPECT_EQ(received_as<std::vector<bool>>(std::vector<bool>(30'000)), "OK: ");
  using Choices = std::vector<std::variant<int, std::deque<int>>>;
  EXPECT_EQ(received_as<Choices>(Choices(2000)), "OK: ");
  EXPECT_THAT(received_as<Choices>(Choices(2000, std::deque<int>())),
              StartsWith("RESOURCE_EXHAUSTED"));
}

TEST_P(EachFormat, AHookThatThrowsLeavesTheOutputAsItWas) {
  const std::pair<int, Unsendable> value;
  StringOutput output;
  output.append("before");
  const auto codec = make_codec(GetParam(), type_of<decltype(value)>());
  EXPECT_THROW(codec->encode(&value, output).check(), std::runtime_error);
  EXPECT_EQ(output.view(), "before");
}

/// Starts just short of the limit, in memory that is never touched.
class NearlyFullOutput final : public Output {
 public:
  NearlyFullOutput() {
    data_ = memory_.get();
    size_ = capacity_ = max_output_bytes - 1000;
  }

 private:
  void grow(std::size_t needed) override { capacity_ = needed; }

  std::unique_ptr<char[]> memory_ =
      std::make_unique_for_overwrite<char[]>(max_output_bytes + (1U << 20U));
};

TEST_P(EachFormat, EncodingStopsAt2GiB) {
  const std::vector words(10'000, std::string("word"));
  NearlyFullOutput output;
  const Status status = make_codec(GetParam(), type_of<decltype(words)>())->encode(&words, output);
  EXPECT_EQ(status.code(), Code::resource_exhausted);
  EXPECT_THAT(std::string(status.message()), HasSubstr("the message would be over 2 GiB"));
}

std::string format_name(const ::testing::TestParamInfo<Format>& test) {
  return std::array{"protobuf", "json", "protobuf_json"}[test.index];
}

INSTANTIATE_TEST_SUITE_P(Codec, EachFormat,
                         ::testing::Values(Format::protobuf, Format::json, Format::protobuf_json),
                         format_name);

TEST(Scratch, TakesLittleMoreAfterAHugeRequest) {
  std::vector<std::byte> room(1U << 20U);
  std::pmr::monotonic_buffer_resource memory(room.data(), room.size(),
                                             std::pmr::null_memory_resource());
  Scratch scratch(&memory);
  const auto* numbers = static_cast<const double*>(scratch.make(type_of<double>(), 100'000));
  EXPECT_EQ(scratch.keep("a few more bytes"), "a few more bytes");
  EXPECT_EQ(numbers[99'999], 0);
}

}  // namespace
}  // namespace byname::json_test
