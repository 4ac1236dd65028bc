#include <future>
#include <numeric>

#include "served.hpp"

namespace client_test {
namespace {

class Calls : public Served {
 protected:
  /// `hold` runs until its call is stopped.
  Methods holding() {
    const auto hold = [this](Stateless&, byname::Context& context) {
      ++held_;
      eventually([&] { return context.stop_token().stop_requested(); });
      --held_;
    };
    return subtraction().def("hold", hold, byname::concurrent);
  }

  bool holds(int count) {
    return eventually([&] { return held_ == count; });
  }

  std::atomic<int> held_ = 0;
};

TEST_F(Calls, ManyInFlightRunInOrderAndEachGetsItsOwnReply) {
  std::vector<int> seen;
  expose(Methods().def(
      "note",
      [&](Stateless&, int n) {
        seen.push_back(n);
        return -n;
      },
      arg("n")));
  const auto note = client().resolve<int(int)>("t.S.note");
  std::vector<int> sent(10'000);
  std::iota(sent.begin(), sent.end(), 0);
  std::vector<Future<int>> futures;
  for (const int n : sent) futures.push_back(note.async(n));
  sent.push_back(-1);
  EXPECT_EQ(note(-1), 1);
  for (std::size_t i = 0; i < futures.size(); ++i) ASSERT_EQ(futures[i].get(), -sent[i]);
  stop();
  EXPECT_EQ(seen, sent);
}

TEST_F(Calls, ThreadsShareOneClient) {
  expose(subtraction());
  std::vector<std::jthread> threads;
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([this, t] {
      for (int i = 0; i < 100; ++i) EXPECT_EQ(client().call<int>("t.S.sub", i, t), i - t);
    });
  }
}

TEST_F(Calls, OneFailureLeavesItsBatchAlone) {
  const auto size = [](Stateless&, std::string_view text) {
    if (text.empty()) throw byname::Error(Code::not_found, "nothing there");
    return text.size();
  };
  expose(Methods().def("size", size, arg("text")));
  const auto size_of = client().resolve<int(std::string)>("t.S.size");
  std::vector<Future<int>> large;
  for (int i = 0; i < 6; ++i) large.push_back(size_of.async(std::string(1 << 20, 'x')));
  auto failing = size_of.async("");
  auto oversized = size_of.async(std::string(5 << 20, 'x'));
  auto last = size_of.async("abc");
  for (auto& future : large) EXPECT_EQ(future.get(), 1 << 20);
  EXPECT_FAILURE(failing.get(), "NOT_FOUND: nothing there");
  EXPECT_EQ(oversized.status().code(), Code::resource_exhausted);
  EXPECT_EQ(last.get(), 3);
}

TEST_F(Calls, ADeadlineEndsTheCallAndStopsTheMethod) {
  expose(holding());
  const auto hold = client().resolve<void()>("t.S.hold");
  EXPECT_FAILURE(hold.with({.timeout = 50ms})(), "DEADLINE_EXCEEDED");
  EXPECT_FAILURE(hold.with({.timeout = 50ms}).async().get(), "DEADLINE_EXCEEDED");
  const auto past = std::chrono::steady_clock::now() - 1s;
  EXPECT_FAILURE(hold.with({.timeout = 1h, .deadline = past}).async().get(), "DEADLINE_EXCEEDED");
  EXPECT_TRUE(holds(0));
  EXPECT_EQ(client().with({.timeout = std::chrono::nanoseconds::max()}).call<int>("t.S.sub", 3), 2);
}

TEST_F(Calls, CancellingStopsTheMethodAndOthersGoOn) {
  expose(holding());
  auto held = client().call_async("t.S.hold");
  ASSERT_TRUE(holds(1));
  EXPECT_EQ(client().call<int>("t.S.sub", 3), 2);
  EXPECT_FALSE(held.ready());
  held.cancel();
  EXPECT_FAILURE(held.get(), "CANCELLED");
  EXPECT_TRUE(holds(0));
}

TEST_F(Calls, DestroyingTheClientCancelsWhatIsInFlight) {
  expose(holding());
  Code code = Code::ok;
  client().call_async("t.S.hold").then([&](Future<void> done) { code = done.status().code(); });
  ASSERT_TRUE(holds(1));
  client_.reset();
  EXPECT_EQ(code, Code::cancelled);
  EXPECT_TRUE(holds(0));
}

TEST_F(Calls, AFutureOutlivesItsClient) {
  expose(subtraction());
  auto future = connect().call_async<int>("t.S.sub", 3);
  EXPECT_EQ(future.get(), 2);
}

TEST_F(Calls, ACallbackMayCallAndMayHoldTheLastClientButMayNotWait) {
  expose(holding());
  auto held = client().call_async("t.S.hold");
  std::promise<std::pair<int, std::string>> seen;
  std::atomic<bool> others_gone = false;
  {
    const Client own = connect();
    auto future = own.call_async("t.S.hold");
    future.then([&, own](Future<void> /*done*/) {
      eventually([&] { return others_gone.load(); });
      seen.set_value({own.call<int>("t.S.sub", 3), failure_of([&] { held.get(); })});
    });
    future.cancel();
  }
  others_gone = true;
  const auto [difference, failure] = seen.get_future().get();
  EXPECT_EQ(difference, 2);
  EXPECT_THAT(failure, HasSubstr("a callback cannot wait"));
}

TEST_F(Calls, MetadataTravelsBothWays) {
  const auto read = [](Stateless&, byname::Context& context) {
    context.add_trailer("served-by", "test");
    return std::string(context.metadata("tenant").value_or("")) +
           std::string(context.metadata("raw-bin").value_or(""));
  };
  expose(Methods().def("read", read));
  const Client tagged =
      client().with({.metadata = {{"Tenant", "a"}}}).with({.metadata = {{"raw-bin", "\n"}}});
  EXPECT_EQ(tagged.call<std::string>("t.S.read"), "a\n");
  auto future = tagged.call_async<std::string>("t.S.read");
  EXPECT_EQ(future.get(), "a\n");
  EXPECT_THAT(future.metadata(), ElementsAre(testing::Pair("served-by", "test")));
  EXPECT_EQ(client().call<std::string>("t.S.read"), "");
}

TEST_F(Calls, BadSettingsAreErrorsThatNameTheCause) {
  EXPECT_FAILURE(client().with({.metadata = {{"a b", ""}}}), "metadata key \"a b\"");
  EXPECT_FAILURE(client().with({.metadata = {{"a", "x\r\ny"}}}), "not printable ASCII");
  EXPECT_FAILURE(client().with({.metadata = {{"byname-id", "1"}}}), "is reserved");
  EXPECT_FAILURE(client().with({.metadata = {{"Connection", "close"}}}), "is reserved");
  for (const char* address : {"", "50051", "http://localhost:50051/rpc"}) {
    EXPECT_FAILURE(Client(address), "expected an address");
  }
  EXPECT_FAILURE(connect({.keepalive = -1s}), "keepalive is a time");
  EXPECT_FAILURE(connect({.token = "a\nb"}), "one line");
  EXPECT_FAILURE(Client(address_, {.tls_ca = "/no/such.pem"}), "\"/no/such.pem\": No such file");
  EXPECT_FAILURE(Client(address_, {.tls_ca = "/dev/null"}), "has a BEGIN CERTIFICATE line");
}

}  // namespace
}  // namespace client_test
