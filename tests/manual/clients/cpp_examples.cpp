// The C++ examples of the pages for callers and operators. test_caller_pages.py starts the servers
// that they call, and gives their addresses in the environment.

#include <gmock/gmock.h>
#include <grpcpp/grpcpp.h>

#include <byname/client/await.hpp>
#include <byname/testing.hpp>
// After byname's header, which has the include that Asio 1.81 lacks.
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_future.hpp>
#include <cstdlib>
#include <iostream>
#include <variant>

namespace cpp_client {

using testing::HasSubstr;
using testing::Property;
using testing::Throws;

std::string address_in(const char* variable) {
  const char* address = std::getenv(variable);
  if (address == nullptr) throw std::runtime_error(std::string(variable) + " is not set");
  return address;
}

auto fails_with(byname::Code code) {
  return Throws<byname::Error>(Property(&byname::Error::code, code));
}

struct Entry {
  std::string key;
  std::optional<std::string> value;
};
BOOST_DESCRIBE_STRUCT(Entry, (), (key, value))

struct Contact {
  std::string name;
};
BOOST_DESCRIBE_STRUCT(Contact, (), (name))

#include <manual/cpp-client/coroutines.inc>
#include <manual/cpp-client/from_a_method.inc>
#include <manual/cpp-client/types.inc>

class CppClient : public testing::Test {
 protected:
  CppClient() { client.call("demo.Contacts.save", Contact{"Ann"}); }

  byname::Client client{address_in("DEMO_ADDRESS")};
};

// These examples name the demo's usual port, and it is on a free one here.
#define client(address, ...) client(address_in("DEMO_ADDRESS") __VA_OPT__(, ) __VA_ARGS__)

TEST_F(CppClient, CallsByPositionAndByName) {
#include <manual/cpp-client/first_call.inc>
  EXPECT_EQ(sum, 5);
  EXPECT_EQ(half, 4);
  EXPECT_EQ(third, 3);
  EXPECT_EQ(client.call<std::string>("demo.Store.get", "colour"), "red");
}

TEST_F(CppClient, TakesOptions) {
#include <manual/cpp-client/options.inc>
  EXPECT_EQ(sum, 5);
  stopper.request_stop();
  EXPECT_THAT([&] { stoppable.call("demo.Calculator.add", 2, 3); },
              fails_with(byname::Code::cancelled));
}

#undef client

TEST_F(CppClient, ThrowsTheServersError) {
  testing::internal::CaptureStdout();
#include <manual/cpp-client/errors.inc>
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "no such key: size\n");
}

TEST_F(CppClient, ResolvesOnceAndGivesFutures) {
#include <manual/cpp-client/resolve.inc>
  EXPECT_EQ(sum, 5);
#include <manual/cpp-client/futures.inc>
  EXPECT_EQ(total, 10);
}

TEST_F(CppClient, MatchesMembersByName) {
  const Summary summary = summarize(client, {1, 2, 6});
  EXPECT_EQ(summary.count, 3);
  EXPECT_EQ(summary.mean, 3);
}

TEST_F(CppClient, WritesAndReadsStreams) {
  testing::internal::CaptureStdout();
#include <manual/cpp-client/streams.inc>
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "Ann\n");
  EXPECT_EQ(loaded, 2);
}

TEST_F(CppClient, AwaitsCallsAndStreams) {
  boost::asio::io_context loop;
  auto copied = boost::asio::co_spawn(loop, copy_names(client), boost::asio::use_future);
  loop.run();
  EXPECT_EQ(copied.get(), 1);
  EXPECT_EQ(client.call<std::string>("demo.Store.get", "Ann"), "known");
}

TEST_F(CppClient, CallsFromInsideAMethod) {
  client.call("demo.Store.put", "user/1", "Ann");
  byname::Registry registry;
  registry.expose("front.Greeter", std::make_shared<Greeter>(Greeter{client}),
                  byname::Class<Greeter>().def("greet", &Greeter::greet, byname::arg("user")));
  const byname::TestServer front(registry);
  EXPECT_EQ(front.client().call<std::string>("front.Greeter.greet", "user/1"), "Hello, Ann");
}

TEST_F(CppClient, CallsThroughAGrpcChannel) {
  const std::string target = address_in("DEMO_ADDRESS");
  const auto credentials = grpc::InsecureChannelCredentials();
#include <manual/cpp-client/grpc_channel.inc>
  EXPECT_EQ(client.call<int>("demo.Calculator.add", 2, 3), 5);
}

TEST_F(CppClient, HoldsObjectsChainsCallsAndIsCalledBack) {
  const byname::Client client(address_in("SQLITE_ADDRESS"));
#include <manual/cpp-client/objects.inc>
  const Rows expected(1, {Cell(std::int64_t{42})});
  EXPECT_EQ(rows, expected);
#include <manual/cpp-client/chain.inc>
  EXPECT_EQ(answer, expected);
#include <manual/cpp-client/callbacks.inc>
  EXPECT_EQ(doubled, expected);
}

struct Ledger {
  int total() const { return sum; }
  void erase() { sum = 0; }
  int sum = 12;
};

TEST(Security, ACallerNeedsEveryRoleThatAMethodNames) {
  byname::Registry registry;
  const auto ledger = std::make_shared<Ledger>();
#include <manual/security/roles.inc>
  byname::TestServer server(registry);
  const auto clerk = server.client_as({.name = "clerk", .roles = {"billing"}});
  const auto admin = server.client_as({.name = "admin", .roles = {"admin"}});
  for (const byname::Client& lacking : {clerk, admin}) {
    EXPECT_THAT([&] { lacking.call("shop.Ledger.erase"); },
                fails_with(byname::Code::unimplemented));
  }
  EXPECT_EQ(clerk.call<int>("shop.Ledger.total"), 12);
  server.client_as({.name = "owner", .roles = {"admin", "billing"}}).call("shop.Ledger.erase");
  EXPECT_EQ(clerk.call<int>("shop.Ledger.total"), 0);
}

struct Inventory {
  int count(const std::string& /*sku*/) const { return 3; }
};

TEST(Mcp, AToolHasItsMethodsDocsAndIsReadOnly) {
  byname::Registry registry;
  const auto inventory = std::make_shared<Inventory>();
#include <manual/mcp/tool.inc>
  const byname::TestServer server(registry);
  const auto tools = server.client().call<std::string>(
      "byname.v1.Mcp.send", R"({"jsonrpc":"2.0","id":1,"method":"tools/list"})", false);
  for (const char* part : {R"("shop-Inventory-count")", "What the warehouse holds.",
                           "On the label.", "Says how many", R"("readOnlyHint":true)"}) {
    EXPECT_THAT(tools, HasSubstr(part));
  }
}

}  // namespace cpp_client
