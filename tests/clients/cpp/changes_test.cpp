#include <netinet/in.h>
#include <sys/socket.h>

#include <filesystem>
#include <set>

#include "served.hpp"

namespace client_test {
namespace {

using Changes = Served;
using Subtract = std::int64_t(int, int);

std::int64_t subtract_swapped(Stateless& /*object*/, std::int64_t b, std::int64_t a) {
  return a - b;
}

/// Cuts this process's connections to the server at `address`, as a network fault would.
void cut_connections(const std::string& address) {
  const int port = std::stoi(address.substr(address.rfind(':') + 1));
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    sockaddr_in6 peer{};
    socklen_t size = sizeof peer;
    if (getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &size) == 0 &&
        peer.sin6_family != AF_UNIX && ntohs(peer.sin6_port) == port) {
      shutdown(descriptor, SHUT_RDWR);
    }
  }
}

TEST_F(Changes, ArgumentsFollowTheirNamesWhenParametersChangePlaces) {
  expose(subtraction());
  const auto blocking = client().resolve<Subtract>("t.S.sub");
  const auto batched = client().resolve<Subtract>("t.S.sub");
  const auto in_json = client().resolve<byname::Json(byname::Json)>("t.S.sub");
  EXPECT_EQ(client().call<int>("t.S.sub", 5, 3), 2);
  replace(Methods().def("sub", &subtract_swapped, arg("b"), arg("a")));
  EXPECT_EQ(blocking(5, 3), 2);
  std::vector<Future<std::int64_t>> futures;
  for (int i = 0; i < 100; ++i) futures.push_back(batched.async(i, 3));
  for (int i = 0; i < 100; ++i) EXPECT_EQ(futures[i].get(), i - 3);
  EXPECT_EQ(client().call<int>("t.S.sub", 5, 3), 2);
  EXPECT_EQ(client().call<int>("t.S.sub", 5L, 3L), 2);
  EXPECT_FAILURE(in_json({"[5,3]"}), "has moved or gone");
  EXPECT_EQ(client().resolve<Subtract>("t.S.sub")(5, 3), -2);
}

TEST_F(Changes, PositionsKeepTheirNamesAfterOtherNamesHavePushedTheMethodOut) {
  expose(subtraction());
  EXPECT_EQ(client().call<int>("t.S.sub", 5, 3), 2);
  replace(Methods().def("sub", &subtract_swapped, arg("b"), arg("a")));
  Methods many;
  constexpr int count = 4200;
  for (int i = 0; i < count; ++i) many.def("m" + std::to_string(i), [i](Stateless&) { return i; });
  registry_.expose("t.Many", std::make_shared<Stateless>(), many);
  for (int i = 0; i < count; ++i) ASSERT_EQ(client().call<int>("t.Many.m" + std::to_string(i)), i);
  EXPECT_EQ(client().call<int>("t.S.sub", 5, 3), 2);
  EXPECT_EQ(client().call<int>("t.Many.m0"), 0);
}

TEST_F(Changes, ACallInFlightIsEncodedAgainForNewNumbersAndTypes) {
  expose(subtraction());
  const auto sub = client().resolve<double(int, int)>("t.S.sub");
  const auto in_doubles = [](Stateless&, double a, double b, double c) { return a - b + c; };
  replace(Methods().def("sub", in_doubles, arg("a").number(2), arg("b").number(1), arg("c") = 0.5));
  EXPECT_EQ(sub.async(5, 3).get(), 2.5);
}

TEST_F(Changes, ARenamedParameterFailsUnlessItSaysWhatItWas) {
  expose(subtraction());
  const auto sub = client().resolve<Subtract>("t.S.sub");
  replace(Methods().def("sub", &subtract, arg("a"), arg("less") = 1));
  EXPECT_FAILURE(sub(5, 3), "has no parameter \"b\"");
  EXPECT_FAILURE(sub.async(5, 3).get(), "INVALID_ARGUMENT");
  replace(Methods().def("sub", &subtract, arg("a"), arg("less").was("b") = 1));
  EXPECT_EQ(sub(5, 3), 2);
}

TEST_F(Changes, AWithdrawnMethodFailsAndWorksOnceItIsBack) {
  expose(subtraction());
  const auto sub = client().resolve<Subtract>("t.S.sub");
  registry_.withdraw("t.S");
  EXPECT_FAILURE(sub(5, 3), "UNIMPLEMENTED");
  EXPECT_FAILURE(sub.async(5, 3).get(), "UNIMPLEMENTED");
  expose(subtraction());
  EXPECT_EQ(sub(5, 3), 2);
}

TEST_F(Changes, AHandleSurvivesARestartWithMethodsInAnotherOrder) {
  expose(subtraction().def("swapped", &subtract_swapped, arg("a"), arg("b")));
  const auto sub = client().resolve<Subtract>("t.S.sub");
  EXPECT_EQ(sub.async(5, 3).get(), 2);
  stop();
  replace(Methods()
              .def("swapped", &subtract_swapped, arg("a"), arg("b"))
              .def("sub", &subtract, arg("a"), arg("b") = 1));
  const std::jthread later([this] {
    std::this_thread::sleep_for(100ms);
    start();
  });
  EXPECT_EQ(sub(5, 3), 2);
  EXPECT_EQ(sub.async(6, 3).get(), 3);
}

TEST_F(Changes, AStreamWaitsForAServerThatIsAway) {
  expose(Methods().def("one", [](Stateless&, byname::Writer<int>& out) { out.write(1); }));
  EXPECT_EQ(std::ranges::distance(client().stream<int>("t.S.one")), 1);
  stop();
  const std::jthread later([this] {
    std::this_thread::sleep_for(100ms);
    start();
  });
  EXPECT_EQ(client().stream<int>("t.S.one").read(), 1);
}

TEST_F(Changes, ACallWaitsOnlySoLongForAServerThatIsAway) {
  expose(subtraction());
  const auto sub = connect({.wait_for_server = 50ms}).resolve<Subtract>("t.S.sub");
  EXPECT_EQ(sub.async(5, 3).get(), 2);
  stop();
  EXPECT_FAILURE(sub(5, 3), "UNAVAILABLE");
  EXPECT_FAILURE(sub.async(5, 3).get(), "UNAVAILABLE");
}

TEST_F(Changes, RestartsUnderLoadLoseNoCallAndRepeatNone) {
  std::vector<int> runs;
  const auto count = [&](Stateless&, std::size_t n) {
    runs.resize(std::max(runs.size(), n + 1));
    return ++runs[n];
  };
  expose(Methods().def("count", count, arg("n")));
  std::atomic<std::size_t> made = 0;
  const auto load = [&](const std::stop_token& stop, int together) {
    const auto call = connect().resolve<int(std::size_t)>("t.S.count");
    while (!stop.stop_requested()) {
      std::vector<Future<int>> futures;
      for (int i = 0; i < together; ++i) futures.push_back(call.async(made++));
      for (auto& future : futures) ASSERT_EQ(future.status().message(), "");
      ASSERT_EQ(failure_of([&] { call(made++); }), "no failure");
    }
  };
  {
    const std::jthread blocking(load, 0);
    const std::jthread batched(load, 200);
    for (int restart = 0; restart < 4; ++restart) {
      const std::size_t enough = made + 1000;
      ASSERT_TRUE(eventually([&] { return made > enough; }));
      stop();
      start();
    }
  }
  stop();
  EXPECT_EQ(runs, std::vector<int>(made, 1));
}

TEST_F(Changes, AConnectionRetiredForItsAgeLosesNoCall) {
  stop();
  options_.max_connection_age = 30ms;
  start();
  std::set<std::string> peers;
  int runs = 0;
  const auto note = [&](Stateless&, byname::Context& context) {
    peers.emplace(context.peer());
    return std::pair(++runs, peers.size());
  };
  expose(Methods().def("note", note));
  const auto call = client().resolve<std::pair<int, int>()>("t.S.note");
  int made = 0;
  for (int connections = 0; connections < 5 && made < 1'000'000;) {
    std::vector<Future<std::pair<int, int>>> futures;
    for (int i = 0; i < 50; ++i, ++made) futures.push_back(call.async());
    for (auto& future : futures) connections = future.get().second;
  }
  EXPECT_EQ(call().first, made + 1);
  stop();
  EXPECT_GE(peers.size(), 5U);
}

TEST_F(Changes, ACallThatMayHaveRunIsNotRepeatedWhenTheConnectionBreaks) {
  std::atomic<int> runs = 0;
  const auto cut = [&](Stateless&, std::string_view /*padding*/) {
    ++runs;
    cut_connections(address_);
  };
  expose(subtraction().def("cut", cut, arg("padding")));
  // A call made at once might meet the broken connection, and fail without running.
  const auto reconnects = [&] { return client().call_async<int>("t.S.sub", 3).status().ok(); };
  for (const std::string& padding : {std::string(), std::string(3 << 20, 'x')}) {
    EXPECT_FAILURE(client().call("t.S.cut", padding), "UNAVAILABLE");
    ASSERT_TRUE(eventually(reconnects));
    EXPECT_FAILURE(client().call_async("t.S.cut", padding).get(), "UNAVAILABLE");
    ASSERT_TRUE(eventually(reconnects));
  }
  EXPECT_EQ(runs, 4);
}

TEST_F(Changes, AConnectionThatBrokeWhileIdleCostsNoCall) {
  expose(subtraction());
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(client().call<int>("t.S.sub", 3), 2);
    cut_connections(address_);
    std::this_thread::sleep_for(20ms);
  }
}

TEST_F(Changes, AMethodsOwnFailureIsNeverTakenForARefusal) {
  std::atomic<int> runs = 0;
  const auto fail = [&](Stateless&, int code) {
    ++runs;
    throw byname::Error(static_cast<Code>(code), "failed to connect to all addresses");
  };
  expose(Methods().def("fail", fail, arg("code")));
  for (const Code code : {Code::unavailable, Code::unimplemented}) {
    EXPECT_FAILURE(client().call("t.S.fail", static_cast<int>(code)),
                   byname::code_name(code).data());
    EXPECT_EQ(client().call_async("t.S.fail", static_cast<int>(code)).status().code(), code);
  }
  EXPECT_EQ(runs, 4);
}

}  // namespace
}  // namespace client_test
