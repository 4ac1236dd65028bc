#include <sys/mman.h>

#include "support/type_zoo.hpp"
#include "support/wire_checks.hpp"

namespace byname::testing {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::SizeIs;
using ::testing::StartsWith;

std::string nested_links(int depth) {
  std::string bytes;
  for (int i = 0; i < depth; ++i) bytes = sized("link", bytes);
  return bytes;
}

zoo::Tree linked_trees(int depth) {
  return {0, {}, depth == 0 ? nullptr : std::make_shared<zoo::Tree>(linked_trees(depth - 1))};
}

TEST(Limits, NestingStopsPast100BothWays) {
  const auto too_deep = [](const std::string& code) {
    return AllOf(StartsWith(code + " link.link"), EndsWith(": nested more than 100 deep"),
                 SizeIs(::testing::Lt(200U)));
  };
  EXPECT_EQ(decode_outcome<zoo::Tree>(nested_links(100)), "OK");
  EXPECT_THAT(decode_outcome<zoo::Tree>(nested_links(101)), too_deep("INVALID_ARGUMENT"));
  EXPECT_EQ(encode_outcome(linked_trees(100)), "OK");
  EXPECT_THAT(encode_outcome(linked_trees(101)), too_deep("INTERNAL"));
}

TEST(Limits, UnknownGroupsCountTowardNesting) {
  const auto groups = [](std::size_t depth) {
    return std::string(depth, tag(9, 3)[0]) + std::string(depth, tag(9, 4)[0]);
  };
  EXPECT_EQ(decode_outcome<zoo::Tree>(groups(100)), "OK");
  EXPECT_NE(decode_outcome<zoo::Tree>(groups(101)), "OK");
  EXPECT_NE(decode_outcome<zoo::Tree>(sized("link", groups(100))), "OK");
  EXPECT_NE(decode_outcome<zoo::Tree>(groups(1'000'000)), "OK");
}

TEST(Limits, CyclicPointersFailCleanly) {
  const auto root = std::make_shared<zoo::Tree>();
  root->link = root;
  root->children.assign(3, {0, {}, root});
  EXPECT_THAT(encode_outcome(*root), EndsWith("nested more than 100 deep"));
  *root = {};
}

template <class T>
void expect_memory_is_bounded(const T& sample, std::size_t at_least) {
  const std::string bytes = encoded(sample);
  const auto decode_within = [&](std::size_t limit) {
    Scratch scratch;
    Decoding decoding{scratch, true, limit};
    T value;
    const Code code = protobuf_codec(type_of<T>())->decode(bytes, &value, decoding).code();
    return std::pair(code, decoding.value_bytes);
  };
  const std::size_t needed = decode_within(SIZE_MAX).second;
  EXPECT_GE(needed, at_least);
  EXPECT_LE(needed, 4 * at_least);
  EXPECT_EQ(decode_within(needed).first, Code::ok);
  EXPECT_EQ(decode_within(needed - 1).first, Code::resource_exhausted);
}

TEST(Limits, DecodedMemoryIsCountedAndBoundedExactly) {
  const std::vector<zoo::Item> items(50);
  expect_memory_is_bounded(items, 50 * sizeof(zoo::Item));
  expect_memory_is_bounded(std::span<const zoo::Item>(items), 50 * sizeof(zoo::Item));
  expect_memory_is_bounded(std::string(999, 'x'), 999);
  expect_memory_is_bounded(Bytes(999), 999);
  expect_memory_is_bounded(std::set<std::string>{"a", "b"}, 2 * sizeof(std::string));
  expect_memory_is_bounded(std::map<int, zoo::Item>{{1, {}}}, sizeof(zoo::Item));
  expect_memory_is_bounded(std::vector<std::deque<int>>(50), 50 * 512);
  expect_memory_is_bounded(std::make_unique<zoo::Item>(), sizeof(zoo::Item));
}

TEST(Limits, SmallMessageForAHugeValueIsRefusedBeforeAllocating) {
  std::string bytes;
  for (int i = 0; i < 100'000; ++i) bytes += sized(1, "");
  std::vector<std::optional<std::array<double, 100'000>>> value;
  EXPECT_EQ(outcome(decode_into(type_of<decltype(value)>(), bytes, &value)),
            "RESOURCE_EXHAUSTED result: the decoded value would take more than 134217728 bytes");
  EXPECT_EQ(value.capacity(), 0U);
}

TEST(Limits, MessageOver2GiBIsRefusedBeforeItIsCopied) {
  constexpr std::size_t size = std::size_t{2} << 30U;
  void* zeros = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(zeros, MAP_FAILED);
  EXPECT_EQ(encode_outcome(std::span(static_cast<const std::byte*>(zeros), size)),
            "RESOURCE_EXHAUSTED result: the message would be over 2 GiB");
  munmap(zeros, size);
}

TEST(Limits, ScalarsAndViewsTakeNoMemory) {
  Scratch scratch(std::pmr::null_memory_resource());
  Decoding decoding{scratch, true, 0};
  using Arguments = std::tuple<int, double, std::string_view, std::span<const std::byte>>;
  const Bytes blob(99);
  const std::string bytes = encoded(Arguments(1, 2, "a text too long for a short string", blob));
  Arguments value;
  EXPECT_EQ(outcome(protobuf_codec(type_of<Arguments>())->decode(bytes, &value, decoding)), "OK");
}

}  // namespace
}  // namespace byname::testing
