#include "served.hpp"

namespace client_test {
namespace {

class Limits : public Served {
 protected:
  Limits() {
    const auto fill = [](Stateless&, std::size_t size) { return std::string(size, 'x'); };
    expose(Methods().def("fill", fill, arg("size")));
  }
};

TEST_F(Limits, AReplyMayBeAsLargeAsMaxReplyBytes) {
  constexpr std::size_t limit = 1U << 20U;
  const Client limited = connect({.max_reply_bytes = limit});
  const auto fill = limited.resolve<std::string(std::size_t)>("t.S.fill");
  // Protobuf adds a tag and a length, and a batch a few bytes more.
  EXPECT_EQ(fill(limit - 4).size(), limit - 4);
  EXPECT_FAILURE(fill(limit - 3), "RESOURCE_EXHAUSTED");
  EXPECT_FAILURE(fill.async(limit).get(), "RESOURCE_EXHAUSTED");
  std::vector<Future<std::string>> together;
  for (int i = 0; i < 4; ++i) together.push_back(fill.async(limit - 32));
  for (auto& future : together) EXPECT_EQ(future.get().size(), limit - 32);
}

TEST_F(Limits, AReplyOverMaxReplyBytesFailsOnlyItsOwnCall) {
  const Client limited = connect({.max_reply_bytes = 2000});
  const auto fill = limited.resolve<std::string(std::size_t)>("t.S.fill");
  std::vector<Future<std::string>> together;
  for (int i = 0; i < 200; ++i) together.push_back(fill.async(i == 3 ? 2000 : 900));
  EXPECT_FAILURE(together[3].get(), "over max_reply_bytes (2000)");
  together.erase(together.begin() + 3);
  for (auto& future : together) EXPECT_EQ(future.get().size(), 900);
}

}  // namespace
}  // namespace client_test
