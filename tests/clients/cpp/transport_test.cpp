#include <dlfcn.h>
#include <netdb.h>
#include <netinet/in.h>

#include "served.hpp"
#include "support/hosting_server.hpp"

namespace client_test {
namespace {

constexpr const char* made_up_name = "server.localhost";
/// That name's addresses, as the last byte of 127.0.0.x. It has none while the first is 0.
std::array<std::atomic<int>, 2> made_up_hosts;

}  // namespace
}  // namespace client_test

/// Stands in for the name service.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int getaddrinfo(const char* name, const char* port, const addrinfo* hints,
                           addrinfo** found) {
  static const auto real =
      reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
  if (name == nullptr || std::string_view(name) != client_test::made_up_name) {
    return real(name, port, hints, found);
  }
  if ((hints->ai_flags & AI_NUMERICHOST) != 0 || client_test::made_up_hosts[0] == 0)
    return EAI_NONAME;
  for (const int host : client_test::made_up_hosts) {
    real(("127.0.0." + std::to_string(host)).c_str(), port, hints, found);
    found = &(*found)->ai_next;
  }
  return 0;
}

namespace client_test {
namespace {

/// These make clients of their own, which never use a `grpc::Channel`.
using OwnTransport = Served;

TEST_F(OwnTransport, ANameIsResolvedAgainAndEachOfItsAddressesIsTried) {
  expose(subtraction());
  const std::string port = address_.substr(address_.rfind(':'));
  EXPECT_FAILURE(
      Client(made_up_name + port, {.wait_for_server = 0s}).list(),
      "UNAVAILABLE: cannot connect to server.localhost" + port + ": the name does not resolve");
  const Client by_name(made_up_name + port, {.wait_for_server = 1min});
  const std::jthread publisher([] {
    std::this_thread::sleep_for(50ms);
    made_up_hosts[1] = 1;
    made_up_hosts[0] = 2;
  });
  EXPECT_EQ(by_name.call<int>("t.S.sub", 3), 2);
  stop();
  address_ = "127.0.0.3" + port;
  start();
  made_up_hosts[1] = 3;
  EXPECT_EQ(by_name.call<int>("t.S.sub", 4), 3);
  made_up_hosts[0] = 0;
}

TEST_F(OwnTransport, AnAddressThatAcceptsAndNeverSpeaksDoesNotHideTheNext) {
  expose(subtraction());
  const std::string port = address_.substr(address_.rfind(':') + 1);
  const int mute = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in second_host{AF_INET, htons(std::stoi(port)), {htonl(INADDR_LOOPBACK + 1)}, {}};
  ASSERT_EQ(::bind(mute, reinterpret_cast<const sockaddr*>(&second_host), sizeof second_host), 0);
  ASSERT_EQ(::listen(mute, 8), 0);
  made_up_hosts[1] = 1;
  made_up_hosts[0] = 2;
  const Client by_name(made_up_name + (":" + port), {.wait_for_server = 20s, .keepalive = 2s});
  EXPECT_EQ(by_name.call<int>("t.S.sub", 3), 2);
  made_up_hosts[0] = 0;
  ::close(mute);
}

TEST_F(OwnTransport, AUnixSocketCarriesCallsAndBatches) {
  expose(subtraction());
  stop();
  address_ = "unix:" + testing::TempDir() + "byname-client-" + std::to_string(getpid());
  const Client local(address_);
  start();
  EXPECT_EQ(local.call<int>("t.S.sub", 3), 2);
  EXPECT_EQ(local.call_async<int>("t.S.sub", 4).get(), 3);
  EXPECT_FAILURE(Client("unix:" + std::string(108, 'x')), "a path of 1 to 107 bytes");
}

TEST_F(OwnTransport, AnUnreadStreamHoldsItsMethodBackAndNoOtherCall) {
  constexpr int items = 1024;
  std::atomic<int> written = 0;
  const auto flood = [&](Stateless&, byname::Writer<std::string>& out) {
    while (written < items && out.write(std::string(64 << 10, 'x'))) ++written;
  };
  expose(subtraction().def("flood", flood, byname::concurrent));
  const Client own(address_);
  auto stream = own.stream<std::string>("t.S.flood");
  ASSERT_TRUE(eventually([&] { return own.call<int>("t.S.sub", 3) == 2 && written >= 64; }));
  for (int i = 0; i < 1000; ++i) ASSERT_EQ(own.call<int>("t.S.sub", i), i - 1);
  EXPECT_LT(written, items / 4);
  EXPECT_EQ(std::ranges::distance(stream), items);
}

TEST_F(OwnTransport, StreamsPastTheServersLimitWaitTheirTurn) {
  stop();
  options_.max_streams = 2;
  start();
  const auto count = [](Stateless&, int to, byname::Writer<int>& out) {
    for (int n = 0; n < to && out.write(n);) ++n;
  };
  expose(Methods().def("count", count, arg("to"), byname::concurrent));
  const Client own(address_);
  std::vector<std::jthread> readers(8);
  for (std::jthread& reader : readers) {
    reader = std::jthread([&own] {
      for (int i = 0; i < 20; ++i) {
        auto stream = own.stream<int>("t.S.count", 50);
        EXPECT_EQ(std::ranges::distance(stream), 50);
      }
    });
  }
}

TEST(Hosted, GrpcHostServesCallsBatchesAndStreams) {
  const auto echo = [](Stateless&, std::string text) { return text; };
  const auto count = [](Stateless&, int to, byname::Writer<int>& out) {
    for (int n = 0; n < to && out.write(n);) ++n;
  };
  byname::Registry registry;
  registry.expose("t.S", std::make_shared<Stateless>(),
                  Methods().def("echo", echo, arg("text")).def("count", count, arg("to")));
  const HostingServer hosting(registry);
  const Client hosted(hosting.address());
  for (const std::string& text : {std::string("a"), std::string(3 << 20, 'x')}) {
    EXPECT_TRUE(hosted.call<std::string>("t.S.echo", text) == text);
    EXPECT_TRUE(hosted.call_async<std::string>("t.S.echo", text).get() == text);
  }
  auto stream = hosted.stream<int>("t.S.count", 100);
  EXPECT_EQ(std::ranges::distance(stream), 100);
  EXPECT_FAILURE(hosted.call("t.S.missing"), "UNIMPLEMENTED: unknown method");
}

TEST(GrpcChannel, TlsOptionsAreRefusedRatherThanIgnored) {
  const auto plain = grpc::CreateChannel("127.0.0.1:1", grpc::InsecureChannelCredentials());
  EXPECT_FAILURE(Client(plain, {.tls = true}), "set TLS in the grpc::Channel's credentials");
}

}  // namespace
}  // namespace client_test
