#include "served.hpp"

namespace client_test {
namespace {

using boost::asio::awaitable;

void count_between(Stateless& /*object*/, int from, int to, byname::Writer<int>& out) {
  if (to < from) throw byname::Error(Code::out_of_range, "backwards");
  for (int n = from; n < to && out.write(n);) ++n;
}

awaitable<std::int64_t> sum_items(Stateless& /*object*/, byname::Source<std::int64_t> in) {
  std::int64_t sum = 0;
  while (const auto item = co_await in.read()) {
    if (*item < 0) throw byname::Error(Code::out_of_range, "negative");
    sum += *item;
  }
  co_return sum;
}

awaitable<void> shout(Stateless& /*object*/, byname::Source<std::string> in,
                      byname::Sink<std::string> out) {
  while (auto item = co_await in.read()) {
    *item += '!';
    co_await out.write(*item);
  }
}

class Streams : public Served {
 protected:
  Streams() {
    expose(Methods()
               .def("count", &count_between, arg("from"), arg("to"))
               .def("sum", &sum_items)
               .def("shout", &shout));
  }

  std::vector<long> count(int from, int to) const {
    std::vector<long> items;
    for (const long item : client().stream<long>("t.S.count", from, to)) items.push_back(item);
    return items;
  }
};

TEST_F(Streams, RepliesAreARangeThatThrowsTheFailure) {
  EXPECT_THAT(count(0, 3), ElementsAre(0, 1, 2));
  EXPECT_THAT(count(3, 3), ElementsAre());
  EXPECT_FAILURE(count(3, 0), "OUT_OF_RANGE: backwards");
  EXPECT_FAILURE(client().call("t.S.count", 0, 3), "use stream()");
}

TEST_F(Streams, DroppingOrCancellingOneFreesTheObject) {
  EXPECT_EQ(client().stream<int>("t.S.count", 0, INT32_MAX).read(), 0);
  auto endless = client().stream<int>("t.S.count", 5, INT32_MAX);
  EXPECT_EQ(endless.read(), 5);
  endless.cancel();
  EXPECT_FAILURE(std::ranges::distance(endless), "CANCELLED");
  EXPECT_THAT(count(0, 1), ElementsAre(0));
}

TEST_F(Streams, OneThatWasRefusedStartsAgainWithTheNewSignature) {
  EXPECT_THAT(count(0, 2), ElementsAre(0, 1));
  replace(Methods().def("count", &count_between, arg("from").number(7), arg("to")));
  EXPECT_THAT(count(1, 3), ElementsAre(1, 2));
}

TEST_F(Streams, WrittenItemsGiveOneReply) {
  auto sum = client().open<int, int>("t.S.sum");
  for (int n = 1; n <= 100; ++n) ASSERT_TRUE(sum.write(n));
  EXPECT_EQ(sum.finish(), 5050);
  EXPECT_FALSE(sum.write(1));

  auto failing = client().open<int, int>("t.S.sum");
  failing.write(-1);
  EXPECT_FAILURE(failing.finish(), "OUT_OF_RANGE: negative");
  EXPECT_FAILURE((client().open<bool, int>("t.S.sum")), "item: the server has int64, not bool");
}

TEST_F(Streams, OneThreadWritesWhileAnotherReads) {
  auto chat = client().open<std::string, std::string>("t.S.shout");
  const std::jthread writer([&] {
    for (int n = 0; n < 500; ++n) chat.write(std::to_string(n));
    chat.close();
  });
  int n = 0;
  for (const std::string& reply : chat) EXPECT_EQ(reply, std::to_string(n++) + '!');
  EXPECT_EQ(n, 500);
}

TEST_F(Streams, ADeadlineEndsOneThatWaits) {
  const Client hasty = client().with({.timeout = 300ms});
  EXPECT_FAILURE((hasty.open<std::string, std::string>("t.S.shout").read()), "DEADLINE_EXCEEDED");
}

}  // namespace
}  // namespace client_test
